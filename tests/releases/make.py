"""Makes this version's data set, through the real flows: `python -m tests.releases.make`.

VERSION.zip is a backup. VERSION.json is the time, and the messages that people can still see.
"""

import asyncio
import json
import shutil
import tempfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import select, update

from bot.cli.backups import backup
from bot.settings import Settings
from knowledge.library import SAMPLE
from memory.tables import outbox
from tests.support.fakes.model import FakeModel
from tests.support.fakes.telegram import FakeTelegram
from tests.support.school import PLAN, School

HERE = Path(__file__).parent
LADDER = {
    "hints": ["What is added to 2x?", "Undo the addition first."],
    "steps": ["Subtract 3: $2x = 14$", "Halve it: $x = 7$"],
    "answer": "x = 7",
    "topic": "Linear equations",
}


async def live(school, model):
    """Two days of a class. Returns the messages whose buttons are still waiting."""
    student = school.student
    await school.start()
    names = ("Calculus.md", "Mechanics.md", "微积分.md", "Questions.csv")
    await school.stock(*(SAMPLE / name for name in names))
    await school.approved_plan()
    [push] = await school.next_day()
    await school.press(student, push, "Done")
    await school.whisper(student, "Hi, my goal is to study at Zephyr College")
    missed = await school.whisper(student, "/quiz momentum 1")
    marked = await school.press(student, missed, "A")
    assert "Not quite" in marked.text, marked
    await school.say(student, "/remind in 2 hours revise derivatives")
    card = await school.say(school.classmate, PLAN)
    quiz = await school.whisper(student, "/quiz chain rule 1")
    model.reply = LADDER
    await school.start(**model.settings())
    ladder = await school.say(student, "Solve 2x + 3 = 17")
    ladder = await school.press(student, ladder, "Hint")
    return {"card": card, "quiz": quiz, "ladder": ladder}


def drop_sent_files(sql):
    """The files that went with the plans' cards would be four fifths of the backup."""
    for row in sql.execute(select(outbox).filter_by(status="sent")).all():
        if row.message.get("files"):
            lighter = row.message | {"files": []}
            sql.execute(update(outbox).filter_by(id=row.id).values(message=lighter))


async def make(folder):
    async with FakeTelegram() as tg, FakeModel() as model:
        school = School(tg, folder / "data")
        try:
            waiting = await live(school, model)
            await school.app.services.database.write(drop_sent_files)
            backup(Settings(**school.settings), folder / "backup.zip")
        finally:
            await school.stop()
    screens = {name: asdict(sent) | {"files": []} for name, sent in waiting.items()}
    return {"now": school.clock.now(), "screens": screens}


if __name__ == "__main__":
    release = version("homeroom")
    with tempfile.TemporaryDirectory() as scratch:
        world = json.dumps(asyncio.run(make(Path(scratch))), ensure_ascii=False, indent=1)
        shutil.copyfile(Path(scratch, "backup.zip"), HERE / f"{release}.zip")
    (HERE / f"{release}.json").write_text(world + "\n", "utf-8")
    print(f"Wrote {release}.zip and {release}.json in {HERE}.")
