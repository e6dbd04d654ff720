import json

import pytest
from typer.testing import CliRunner

from adapters.base import SetupError
from bot.evals.cli import app
from tests.support.fakes.embeddings import FakeEmbeddings

CORPUS = [{"id": "a/1", "title": "Cars", "text": "A car."}, {"id": 2, "text": "医生 doctor"}]
QUERIES = [{"text": "医生", "relevant": [2]}, {"text": "automobile", "relevant": ["a/1"]}]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "sets/one/corpus.jsonl", CORPUS)
    write(tmp_path / "sets/one/queries.jsonl", QUERIES)

    def run(*arguments, **settings):
        settings = {"data_dir": "data", "embedding_model": "none"} | settings
        env = {f"HOMEROOM_{name.upper()}": value for name, value in settings.items()}
        return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False).stdout

    return run


def test_two_settings_are_measured_and_compared(run, tmp_path):
    shown = run("retrieval", "sets", "--out", "a", database_url="sqlite:///real.db")
    with FakeEmbeddings() as server:
        url = server.url.replace("//", "//me:hunter2@")
        hybrid = {"embedding_base_url": url, "embedding_model": "words"}
        server.api_key = ""
        run("retrieval", "sets", "--out", "b.json", embedding_api_key="hunter3", **hybrid)
        server.fault = (503, {})
        failed = run("retrieval", "sets", **hybrid)

    assert "| one | 2 | 2 | off | 0.500 | 0.500 | 0.500 | 0.500 |" in shown
    assert shown == (tmp_path / "a.md").read_text("utf-8")
    assert "| failed |" in failed and "503" in failed
    a, b = ((tmp_path / name).read_text("utf-8") for name in ("a.json", "b.json"))
    assert "hunter" not in b
    assert json.loads(a)["settings_hash"] != json.loads(b)["settings_hash"]
    assert [miss["query"] for miss in json.loads(a)["results"][0]["misses"]] == ["automobile"]
    compared = run("compare", "a.json", "b.json")
    assert "| one | mrr@10 | 0.500 | 1.000 | +0.500 |" in compared
    assert "vectors: off in A, yes in B" in compared
    assert not (tmp_path / "real.db").exists() and not (tmp_path / "data").exists()
    with pytest.raises(SetupError, match=r"a\.md is not a JSON report"):
        run("compare", "a.md", "b.json")


def test_queries_from_another_folder(run, tmp_path):
    write(tmp_path / "other/queries.jsonl", QUERIES[:1])

    [result] = json.loads(run("retrieval", "sets/one", "--queries", "other", "--json"))["results"]

    assert (result["name"], result["metrics"]["mrr@10"]) == ("other -> one", 1)


def test_an_operators_own_files_and_sheet(run, tmp_path):
    write(tmp_path / "own/一/notes.md", "Friction slows things.")
    write(tmp_path / "own/二/notes.md", "Friction, friction and 动量.")
    write(tmp_path / "own/empty.txt", "")
    sheet = (
        "问题,文件,页码\r\n动量,二\\notes.md,\r\nfriction,一/notes.md,\r\n动量,二/notes.md,7\r\n"
    )
    write(tmp_path / "own/queries.csv", sheet.encode("gbk"))

    [result] = json.loads(run("retrieval", "own", "--json"))["results"]

    assert result["facts"]["passages"] == 2
    assert [miss["rank"] for miss in result["misses"]] == [2, None]
    assert result["metrics"]["mrr@10"] == 0.5
    assert "empty.txt was left out" in result["notes"][0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("queries.jsonl", '\n{"text": ', "queries.jsonl, line 2: this is not a JSON object"),
        ("queries.jsonl", [{"relevant": [2]}], 'line 1: "text" is missing'),
        ("queries.jsonl", [*QUERIES, {"text": "?", "file": "x"}], "line 3: 'x' is not in the"),
        ("queries.jsonl", [{"text": "?", "file": 2, "page": "ii"}], 'line 1: "page" must be'),
        ("queries.jsonl", "", "has no rows"),
        ("corpus.jsonl", CORPUS * 2, "corpus.jsonl, line 3: the id 'a/1' is used twice"),
    ],
)
def test_a_bad_row_is_named(run, tmp_path, name, content, message):
    write(tmp_path / "sets/one" / name, content)

    with pytest.raises(SetupError, match=message):
        run("retrieval", "sets")
