from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from graph.tools import web
from graph.tools.web import Page, Web
from tests.support.fakes.searxng import FakeSearxng


@asynccontextmanager
async def opened(provider):
    searcher = Web(provider)
    try:
        yield searcher
    finally:
        await searcher.close()


async def test_it_is_off_by_default():
    assert not Web().enabled
    assert await Web().search("news", "en") == []
    assert await Web().problem() is None


async def test_searxng_gives_four_trimmed_pages_and_none_is_fetched():
    async with FakeSearxng() as server:
        first = {"title": "A &amp;\nB", "url": f"{server.url}/a (b)", "content": "六月七日"}
        server.reply = [
            None,
            {"title": "Script", "url": "javascript:void(0)", "content": "x"},
            {"title": "Empty", "url": f"{server.url}/empty", "content": None},
            first,
            first,
            *({"url": f"{server.url}/{n}", "content": "long " * 900} for n in range(9)),
        ]
        async with opened(server.url + "/") as searcher:
            pages = await searcher.search("高考 时间", "zh")
    assert pages[0] == Page("A & B", f"{server.url}/a%20%28b%29", "六月七日")
    assert [len(page.text) for page in pages] == [4, 600, 600, 600]
    assert server.requests == [
        {"q": "高考 时间", "format": "json", "safesearch": "2", "language": "zh-CN"}
    ]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (403, "search.formats"),
        (500, "HTTP 500"),
        (b"<html>", "did not answer as SearXNG"),
        (b" " * 2_100_000, "over 2,000,000 bytes"),
        (None, "no answer came"),
    ],
    ids=["json off", "error", "html", "huge", "hung"],
)
async def test_a_failure_is_logged_once_without_the_question(reply, cause, caplog, monkeypatch):
    if reply is None:
        monkeypatch.setattr(web, "SECONDS", 0.05)
    async with FakeSearxng(reply) as server, opened(server.url) as searcher:
        assert [await searcher.search("my question", "en") for _ in "12"] == [[], []]
        assert cause in await searcher.problem()
    (line,) = [r.getMessage() for r in caplog.records if r.name == web.__name__]
    assert cause in line and "my question" not in line


async def test_a_server_that_finds_nothing_at_all_is_a_problem():
    async with FakeSearxng([]) as server, opened(server.url) as searcher:
        assert "blocked" in await searcher.problem()
        server.reply = [{"url": server.url, "content": "Plants use light."}]
        assert await searcher.problem() is None


async def test_a_misspelt_provider_is_named():
    assert "must be ddgs or the URL" in await Web("duckduckgo").problem()


async def test_ddgs_is_asked_with_safe_search(monkeypatch):
    from ddgs.exceptions import DDGSException

    asked = []

    def text(query, **options):
        asked.append(options)
        if query != "高考":
            raise DDGSException("No results found." if query == "zzz" else "blocked")
        return [{"title": "日程", "href": "https://example.org/", "body": "六月"}]

    monkeypatch.setattr("ddgs.DDGS", lambda timeout: SimpleNamespace(text=text))
    async with opened("ddgs") as searcher:
        assert await searcher.search("高考", "zh") == [Page("日程", "https://example.org/", "六月")]
        assert await searcher.search("zzz", "en") == []
        assert "DDGSException" in await searcher.problem()
    assert (asked[0]["safesearch"], asked[0]["region"]) == ("on", "cn-zh")


@pytest.mark.parametrize(
    ("question", "useful"),
    [
        ("Search the web for Mars rovers", True),
        ("帮我上网查一下韦伯望远镜", True),
        ("When is the SAT?", True),
        ("SAT什么时候报名", True),
        ("高考政策有什么变化", True),
        ("Who won the Nobel prize this year?", True),
        ("Find the current in the resistor", False),
        ("When does 'sat' replace 'sit'?", False),
        ("How does binary search work?", False),
        ("这道高考题怎么做", False),
        ("小明今年12岁，爸爸的年龄是他的3倍", False),
    ],
)
def test_only_changing_facts_and_requests_need_the_web(question, useful):
    assert Web().is_useful(question) is useful
