"""The short fault run in each mode, and faults too rare for it to be sure of meeting."""

import asyncio
import shutil
import sys

import pytest
from sqlalchemy.exc import OperationalError

from tests.faults.servers import postgres_programs
from tests.support.paths import ROOT
from tests.support.services import missing


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the run freezes processes with signals")
@pytest.mark.timeout(600)
@pytest.mark.parametrize("mode", ["embedded", "cluster"])
async def test_nothing_is_lost_whatever_fails(mode, tmp_path):
    if mode == "cluster" and not (postgres_programs() and shutil.which("redis-server")):
        missing("PostgreSQL's server or redis-server is not installed")
    command = [sys.executable, "-m", "tests.faults", "--mode", mode, "--logs", tmp_path]
    if mode == "cluster":  # For time. These are met by `serve` alone, as in the other mode.
        command += ["--skip", "break_connections", "freeze_qq"]
    run = await asyncio.create_subprocess_exec(*command, cwd=ROOT)
    try:
        assert await asyncio.wait_for(run.wait(), 570) == 0
    finally:
        if run.returncode is None:
            run.terminate()  # It then stops its servers.
            await run.wait()


async def test_a_question_is_answered_when_its_commit_lands_but_reports_failure(
    school, monkeypatch
):
    monkeypatch.setattr("bot.app.SWEEP_SECONDS", 0.05)
    await school.start()
    database, store = school.app.services.database, school.app.intake._store
    write = database.write

    async def unacknowledged(work, *arguments, **more):
        result = await write(work, *arguments, **more)
        if work == store:
            monkeypatch.setattr(database, "write", write)
            raise OperationalError("COMMIT", None, ConnectionError())
        return result

    monkeypatch.setattr(database, "write", unacknowledged)
    school.post(school.student, "What is momentum?")
    assert "Mechanics.md" in (await school.tg.wait_for("quoted")).text
