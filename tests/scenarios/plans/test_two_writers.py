"""Two writers of one plan at once: neither undoes the other."""

import asyncio
import threading
from datetime import date

import pytest
from sqlalchemy import text

from graph.daily import agenda
from graph.plans.running import class_approval, new_daily_limit
from schedules.study_plans import plan_store, take_back
from tests.support.editing import SHORT_PLAN, class_plan, edit_in, minutes, today, worded
from tests.support.fakes.telegram import FakeTelegram
from tests.support.school import School
from tests.support.scripting import live

pytestmark = pytest.mark.slow

EDIT = {"day": "2027-03-16", "index": 0, "detail": "Sheet 4"}


@pytest.fixture
async def school(tmp_path, postgres_url):
    async with FakeTelegram() as tg:
        school = School(tg, tmp_path / "data")
        await school.start(database_url=postgres_url)
        await school.stock()
        yield school
        await school.stop()


async def overlapping(school, first, second):
    """`first` commits only once `second` waits for one of its locks."""
    database, written, release = school.app.services.database, threading.Event(), threading.Event()
    waits = text(
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        " AND wait_event_type = 'Lock'"
    )

    def held(sql):
        first(sql)
        written.set()
        release.wait(10)

    one = asyncio.create_task(database.write(held))
    await asyncio.to_thread(written.wait, 10)
    other = asyncio.create_task(database.write(second))
    while not (other.done() or await database.read(lambda sql: sql.scalar(waits))):
        pass
    release.set()
    await asyncio.gather(one, other)


def meanwhile(monkeypatch, module, name, action):
    """Do something just after the first call of a function."""
    original = getattr(module, name)

    def wrapped(*args, **more):
        monkeypatch.setattr(module, name, original)
        result = original(*args, **more)
        thread = threading.Thread(target=action)
        thread.start()
        thread.join()
        return result

    monkeypatch.setattr(module, name, wrapped)


async def test_catching_up_leaves_an_edit_that_was_made_since_it_read_the_plan(school, monkeypatch):
    await school.approved_plan(SHORT_PLAN)
    [saved], write = await live(school), school.app.services.database.write_blocking
    await school.next_day()
    await school.next_day("00:30")
    meanwhile(monkeypatch, agenda, "caught_up", lambda: write(edit_in, school, saved.id, EDIT))
    assert await school.skip(hours=7)
    assert await worded(school) == ["Sheet 4"]


async def test_a_new_daily_limit_and_an_edit_both_hold(school):
    await school.approved_plan(SHORT_PLAN)
    [saved] = await live(school)
    await overlapping(
        school,
        lambda sql: edit_in(sql, school, saved.id, EDIT),
        lambda sql: new_daily_limit._store(sql, saved.person_id, 50, date(2027, 3, 1)),
    )
    assert await worded(school) == ["Sheet 4"]
    assert max((await minutes(school)).values()) <= 50


async def test_a_late_check_in_leaves_an_edit(school):
    await school.approved_plan(SHORT_PLAN)
    [saved] = await live(school)
    await school.next_day()
    await school.next_day()
    late = saved.id, "2027-03-02", "done", None, today(school)
    await overlapping(
        school,
        lambda sql: edit_in(sql, school, saved.id, EDIT),
        lambda sql: take_back.before_recording(sql, *late),
    )
    assert await worded(school) == ["Sheet 4"]


async def test_an_edit_to_the_class_and_one_to_a_copy_both_hold(school):
    plan_id, [copy] = await class_plan(school), await live(school)
    own = {**EDIT, "day": "2027-03-09", "detail": "Sheet 2"}
    await overlapping(
        school,
        lambda sql: edit_in(sql, school, copy.id, own),
        lambda sql: edit_in(sql, school, plan_id, EDIT),
    )
    assert await worded(school) == ["Sheet 2", "Sheet 4"]


async def test_a_class_change_leaves_what_changed_while_it_was_worked_out(school, monkeypatch):
    await class_plan(school)
    [copy], write = await live(school), school.app.services.database.write_blocking

    def change_copy():
        write(edit_in, school, copy.id, EDIT)
        write(plan_store.amend, copy.id, {"remind_at": "20:00", "own_time": True})

    meanwhile(monkeypatch, class_approval, "_students", change_copy)
    await school.approved_plan("/plan change class Mondays off", school.tutor)
    assert await worded(school) == ["Sheet 4"]
    assert (await live(school))[0].plan["remind_at"] == "20:00"
    assert "2027-03-15" not in await minutes(school)
