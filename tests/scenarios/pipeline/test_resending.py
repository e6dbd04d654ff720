"""A send of unknown outcome goes once more, and whatever does not get through is reported."""

from dataclasses import asdict

import pytest
from sqlalchemy import select

from adapters.base import OutcomeUnknown
from adapters.messages import Chat, Outgoing
from memory import tables
from memory.messaging import outbox
from tests.support.waiting import settled, until

GROUP = Chat("telegram", "-100")


async def queue(school, key, text, chat=GROUP, **fields):
    message = asdict(Outgoing(chat, text, **fields))
    await school.app.services.database.write(outbox.add, key, chat.key, message, school.clock.now())
    school.app.delivery.wake([chat.key])


def lose(school, monkeypatch, *which):
    """These sends, counted from 1, never reach Telegram. Returns when each send was tried."""
    adapter, tries = school.app.adapters["telegram"], []
    send = adapter.send

    async def lossy(chat, part):
        tries.append(school.clock.monotonic())
        if len(tries) in which:
            raise OutcomeUnknown("504")
        return await send(chat, part)

    monkeypatch.setattr(adapter, "send", lossy)
    return tries


@pytest.fixture
def reported(school, monkeypatch):
    found = {}

    def on_refused(sql, item, now):
        found[item.key] = sql.scalar(select(tables.outbox.c.status).filter_by(id=item.id))
        return []

    monkeypatch.setattr(school.app.delivery._rules, "on_refused", on_refused)
    return found


async def test_a_lost_send_goes_again_after_a_pause_and_in_order(school, monkeypatch, reported):
    tries = lose(school, monkeypatch, 1)
    await queue(school, "a", "First")
    await queue(school, "b", "Second")
    await settled(school)

    assert [each.text for each in school.tg.sent] == ["First", "Second"]
    assert tries[1] - tries[0] >= 5
    assert reported == {}


async def test_only_the_part_in_doubt_is_repeated(school, monkeypatch):
    lose(school, monkeypatch, 2, 4)
    await queue(school, "a", "\n\n".join(f"{word} " * 700 for word in ("one", "two", "six")))
    await settled(school)

    assert [each.text[:3] for each in school.tg.sent] == ["one", "two", "six"]


async def test_a_message_is_sent_twice_at_most_and_is_then_reported(school, reported):
    for _ in range(2):
        school.tg.drop_next("sendMessage")
    await queue(school, "a", "First")
    await queue(school, "b", "Second")
    await settled(school)

    assert [each.text for each in school.tg.sent] == ["First", "First", "Second"]
    assert reported == {"a": "unknown"}


async def test_a_restart_neither_loses_the_second_try_nor_adds_a_third(school):
    for _ in range(3):
        school.tg.drop_next("sendMessage")
    await queue(school, "a", "First")
    await until(lambda: school.app.delivery._failures)

    await school.start()
    await settled(school)

    assert [each.text for each in school.tg.sent] == ["First", "First"]


async def test_the_second_try_is_not_spent_on_an_outage(school):
    school.tg.outage, started = 504, school.clock.monotonic()
    await queue(school, "a", "First")
    await until(lambda: school.clock.monotonic() > started + 120, school.clock, 5)
    school.tg.outage = None
    await until(lambda: school.tg.sent, school.clock, 5)

    assert [each.text for each in school.tg.sent] == ["First"]


async def test_every_message_that_does_not_get_through_is_reported(school, reported):
    school.tg.fail_next("sendMessage", 400, "Bad Request: no")
    await queue(school, "refused", "First")
    await settled(school)
    await queue(school, "unstarted", "Second", Chat.private_with("telegram:2"))
    await settled(school)
    school.tg.migrate(school.group, school.group.id)
    await queue(school, "moved", "Third")
    await settled(school)

    assert reported == {"refused": "failed", "unstarted": "blocked", "moved": "failed"}
