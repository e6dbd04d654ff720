"""The data of every release, in today's code."""

import json
from pathlib import Path

import pytest

from bot.cli.backups import restore
from bot.settings import Settings
from tests.support.fakes.telegram_types import Sent

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*.zip"))


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
async def test_a_class_goes_on_where_it_was(release, empty_school):
    school = empty_school
    student, classmate = school.student, school.classmate
    world = json.loads(release.with_suffix(".json").read_text("utf-8"))
    card, quiz, ladder = (Sent(**world["screens"][name]) for name in ("card", "quiz", "ladder"))
    school.tg.sent += [card, quiz, ladder]
    school.clock.advance(world["now"] - school.clock.now())

    await restore(Settings(**school.settings), release, replace=False)
    await school.start()

    assert await school.skip(seconds=1) == []
    assert "tutor" in await school.press(classmate, card, "Approve")
    assert "approved" in (await school.press(school.tutor, card, "Approve")).text
    ladder = await school.press(student, ladder, "Next step")
    assert "14" in ladder.text
    assert "x = 7" in (await school.press(student, ladder, "Full solution")).text
    assert "omentum" in (await school.whisper(student, "/mistakes")).text
    assert "Score: 1 of 1" in (await school.press(student, quiz, "B")).text
    assert "Zephyr College" in (await school.whisper(student, "/profile")).text
    assert "are done" in (await school.say(student, "/today")).text
    assert "Mechanics.md" in (await school.say(classmate, "/ask What is momentum?")).text
    assert sum("revise derivatives" in message.text for message in await school.skip(hours=2)) == 1
    pushes = await school.next_day()
    assert {1, 2} <= {who for message in pushes for who in message.notified}
