import json
import re
from datetime import UTC, datetime

import pytest

from adapters.base import SetupError
from bot.settings import load_settings
from tests.support.paths import ROOT


@pytest.mark.slow
def test_a_newcomer_asks_plans_approves_and_is_reminded(operator):
    typed = """What is the chain rule?
    /plan calculus and mechanics, exam in 8 weeks, 60 minutes a day
    /as b
    1
    /as tutor
    1
    /tomorrow
    /as a
    1
    /tomorrow
    start
    """
    monday = datetime(2027, 1, 4, 12, tzinfo=UTC) - datetime.now(UTC)
    result = operator.run(stdin=typed, ahead=monday.total_seconds())

    rest = result.stdout
    approving = "Source: Calculus.md", "Approve", "Only a tutor", "approved"
    for seen in (*approving, "day 1 of", "👍", "Task 1 of", "Send /private"):
        assert seen in rest
        rest = rest.partition(seen)[2]
    assert (result.returncode, result.stderr) == (0, "")
    assert not (operator.folder / "data" / "homeroom.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("page", "language"), [("README.md", "en"), ("README.zh.md", "zh")])
def test_the_readmes_transcript_is_real(operator, page, language):
    shown = re.search(r"```text\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1]
    typed = "".join(re.findall(r"(?m)^\S.*?> (.*\n)", shown))
    ahead = datetime(2027, 1, 1, 12, tzinfo=UTC) - datetime.now(UTC)

    rest = operator.run(stdin=typed, ahead=ahead.total_seconds(), language=language).stdout

    rest = re.sub(r"\s", "", rest)
    for line in shown.splitlines():
        seen = re.sub(r"[\s…]", "", line)
        assert seen in rest
        rest = rest.partition(seen)[2]


@pytest.mark.slow
def test_ingest_then_search(operator, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "cells.md").write_text("# Cells\n\nMitochondria make ATP.")
    assert "added: cells.md" in operator.run("ingest", "notes").stdout

    result = operator.run("search", "-", "--json", stdin="mitochondria\n???\n")

    [hit], nothing = map(json.loads, result.stdout.splitlines())
    assert (hit["source"], hit["section"], hit["page"]) == ("cells.md", "Cells", None)
    assert nothing == []


@pytest.mark.slow
def test_route_prints_a_line_for_each_message(operator):
    result = operator.run("route", "-", stdin="什么是导数？\n/plan\nI want to die\nhi\n")

    verdicts = [json.loads(line) for line in result.stdout.splitlines()]
    assert [v["intent"] for v in verdicts] == ["academic", "planning", "emotional", "other"]
    assert [v["crisis"] for v in verdicts] == [False, False, True, False]


@pytest.mark.slow
def test_a_database_that_is_away_is_one_sentence(operator):
    url = f"postgresql://user:secret@127.0.0.1:{operator.settings['port']}/school"

    result = operator.run("serve", database_url=url)

    [sentence] = result.stderr.splitlines()
    assert "HOMEROOM_DATABASE_URL" in sentence
    assert "secret" not in sentence


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("HOMEROOM_TIMEZONE=Mars/Olympus", "HOMEROOM_TIMEZONE"),
        ("HOMEROOM_LANGUAGE=fr", "HOMEROOM_LANGUAGE"),
        ("HOMEROOM_PORT=http", "HOMEROOM_PORT"),
        ("HOMEROOM_TUTORS=@someone", "HOMEROOM_TUTORS"),
        ("HOMEROOM_REDIS_URL=localhost", "HOMEROOM_REDIS_URL"),
        ("HOMEROOM_LLM_BASE_URL=example.com", "HOMEROOM_LLM_BASE_URL"),
        ("HOMEROOM_LLM_BASE_URL=http://127.0.0.1/v1", "HOMEROOM_LLM_MODEL"),
        ("HOMEROOM_LLM_API_KEY=密钥", "HOMEROOM_LLM_API_KEY"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, named):
    (tmp_path / ".env").write_text(line, "utf-8")

    with pytest.raises(SetupError, match=named):
        load_settings(tmp_path / ".env")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_an_env_file_is_read_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / ".env").write_bytes("HOMEROOM_TIMEZONE=北京\r\n".encode(encoding))

    assert load_settings(tmp_path / ".env").timezone == "Asia/Shanghai"


@pytest.mark.slow
def test_ingest_keeps_marks_for_tutors_until_that_is_confirmed(operator, tmp_path):
    (tmp_path / "mock.csv").write_text("Name,Mark\nTom Fielding,71\nPriya Raman,88\n")
    kept = operator.run("ingest", "mock.csv", "--audience", "class")
    assert (
        kept.returncode == 1 and "tutors only" in kept.stdout and "table of people" in kept.stderr
    )
    assert "Nothing found" in operator.run("search", "Priya").stdout
    assert "88" in operator.run("search", "Priya", "--audience", "tutors").stdout

    advised = kept.stderr.partition("students: homeroom ")[2].split()
    assert "add --confirm" in operator.run(*advised[:-1]).stderr
    assert "for the class: mock.csv" in operator.run(*advised).stdout
    assert "88" in operator.run("search", "Priya").stdout
