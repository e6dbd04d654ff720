"""Web search through ddgs or SearXNG. Only snippets are read: no result page is ever fetched."""

import asyncio
import html
import json
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

log = logging.getLogger(__name__)

SECONDS = 5.0
MAX_PAGES = 4
MAX_QUERY = 300
MAX_TITLE = 120
MAX_TEXT = 600
MAX_URL = 1000
MAX_BODY_BYTES = 2_000_000

_EXAM = (
    r"(?:\b(?:gaokao|zhongkao|ielts|toefl|i?gcses?|a[- ]levels?|(?-i:SATs?|ACT|AP|IB)|cet-?[46]"
    r"|entrance exams?)\b|高考|中考|考研|雅思|托福|[四六]级|会考|学考|竞赛)"
)
_DETAIL = (
    r"(?:\b(?:when is|when are|when does|dates?|deadlines?|regist\w+|sign up|polic\w+|fees?"
    r"|syllabus|cut-?offs?|boundaries|timetable)\b"
    r"|什么时候|啥时候|几号|几月|哪天|考试时间|时间安排|日期|报名|政策|改革|大纲|分数线|查分|出分)"
)
_USEFUL = re.compile(
    "|".join(
        [
            r"\bsearch (?:on )?(?:the )?(?:web|internet|online)\b|\bweb search\b",
            r"\b(?:look|search|check|find)\b.{0,40}\bonline\b|\bgoogle (?:it|this|that|for)\b",
            r"(?:上网|网上|联网)(?:帮我)?[查搜找]|(?:百度|谷歌)一?下",
            r"(?<!the )\blatest\b|\bthe latest (?!time)|\b(?:newest|most recent|in the news)\b",
            r"\bcurrent (?:events|affairs|president|prime minister|population|price|world record)",
            r"\b(?:exchange|inflation|unemployment) rate\b.{0,30}\b(?:now|today)\b",
            r"\b(?:who|what|which|when)\b.{0,60}\b(?:this|last|next) year\b",
            r"最新|新闻(?!稿|的)|时事|时政|现任|(?:今天|现在|目前).{0,10}(?:汇率|人口|纪录|总统|首相)",
            r"[今去明]年.{0,15}(?:是谁|得主|冠军|获奖|诺贝尔|政策|什么时候|在哪)",
            rf"{_EXAM}.{{0,40}}{_DETAIL}|{_DETAIL}.{{0,40}}{_EXAM}",
        ]
    ),
    # ASCII, so that a word ends where Chinese begins.
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    url: str
    text: str


class _Failure(Exception):
    """A failed search. We wrote its message, so it holds no query or password and can be logged."""


class Web:
    """`provider` is "" for off, "ddgs", or the root URL of a SearXNG server."""

    def __init__(self, provider: str = "") -> None:
        self._provider = provider.strip()
        self._client: httpx.AsyncClient | None = None
        # Its own thread pool, so that a hung search cannot hold up the database's threads.
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="web")
        self._failing = False

    @property
    def enabled(self) -> bool:
        return bool(self._provider)

    @staticmethod
    def is_useful(question: str) -> bool:
        """Whether the question asks for a search, or for facts that change."""
        return bool(_USEFUL.search(question[:2000]))

    async def search(self, query: str, language: str) -> list[Page]:
        query = " ".join(query.split())[:MAX_QUERY]
        if not self.enabled or not query:
            return []
        pages, problem = await self._attempt(query, language)
        if problem and not self._failing:
            log.warning("%s Answers go on without it.", problem)
        self._failing = bool(problem)
        return pages

    async def problem(self) -> str | None:
        """Tries a search, and says what is wrong if it fails."""
        if not self.enabled:
            return None
        pages, problem = await self._attempt("photosynthesis", "en")
        if pages or problem:
            return problem
        return "Web search found nothing for a common word, so its engines may be blocked."

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._client:
            await self._client.aclose()

    async def _attempt(self, query: str, language: str) -> tuple[list[Page], str | None]:
        try:
            async with asyncio.timeout(SECONDS):
                if self._provider.lower() == "ddgs":
                    loop = asyncio.get_running_loop()
                    rows = await loop.run_in_executor(self._threads, _ddgs, query, language)
                    return _pages(rows, "href", "body"), None
                return _pages(await self._searxng(query, language), "url", "content"), None
        except _Failure as error:
            cause = str(error)
        except TimeoutError:
            cause = f"no answer came within {SECONDS:g} s"
        except httpx.TransportError:
            cause = "the SearXNG server in HOMEROOM_WEB_SEARCH cannot be reached"
        except Exception as error:
            cause = f"the provider gave an error ({type(error).__name__})"
        return [], f"Web search failed: {cause}."

    async def _searxng(self, query: str, language: str) -> list[Any]:
        if not _is_http(self._provider):
            raise _Failure("HOMEROOM_WEB_SEARCH must be ddgs or the URL of a SearXNG server")
        self._client = self._client or httpx.AsyncClient(timeout=None)
        url = self._provider.rstrip("/").removesuffix("/search") + "/search"
        locale = "zh-CN" if language == "zh" else "en"
        params = {"q": query, "format": "json", "safesearch": "2", "language": locale}
        body = bytearray()
        async with self._client.stream("GET", url, params=params) as response:
            if response.status_code == 403:
                raise _Failure("SearXNG refused it; add json to search.formats in its settings.yml")
            if response.status_code != 200:
                raise _Failure(f"SearXNG answered with HTTP {response.status_code}")
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise _Failure(f"SearXNG sent over {MAX_BODY_BYTES:,} bytes")
        try:
            return list(json.loads(body)["results"])
        except (ValueError, KeyError, TypeError):
            raise _Failure("the server in HOMEROOM_WEB_SEARCH did not answer as SearXNG") from None


def _ddgs(query: str, language: str) -> list[Any]:
    try:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException
    except ImportError:
        raise _Failure("the ddgs package is not installed") from None
    region = "cn-zh" if language == "zh" else "us-en"
    try:
        return DDGS(timeout=4).text(query, region=region, safesearch="on", max_results=8)
    except DDGSException as error:
        if str(error).startswith("No results"):
            return []
        raise


def _pages(rows: list[Any], url_key: str, text_key: str) -> list[Page]:
    pages: dict[str, Page] = {}
    for row in rows:
        url = row.get(url_key) if isinstance(row, dict) else None
        if not isinstance(url, str) or len(url) > MAX_URL or not _is_http(url):
            continue
        if text := _plain(row.get(text_key), MAX_TEXT):
            # Brackets and spaces would let an address break out of a link.
            url = quote(url, safe="%/:?#&=+,;@!$~")
            title = _plain(row.get("title"), MAX_TITLE) or urlsplit(url).netloc
            pages.setdefault(url, Page(title, url, text))
        if len(pages) == MAX_PAGES:
            break
    return list(pages.values())


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and url.isprintable()


def _plain(value: object, limit: int) -> str:
    if not isinstance(value, str):
        return ""
    text = " ".join(html.unescape(value[: limit * 10]).split())
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= limit else text[: limit - 1] + "…"
