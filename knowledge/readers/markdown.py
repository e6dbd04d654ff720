"""Markdown and plain text. The source is sliced, never re-rendered, so LaTeX stays as written."""

import re

from knowledge.chunks import masked
from knowledge.readers.encoding import decode
from knowledge.types import Block

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t-]).*\n){0,50}?---\n")
_HEADING = re.compile(
    r"""
      ^[ ]{0,3}(?P<marks>\#{1,6})(?:[ \t\xa0\u3000]+|(?=[\u4e00-\u9fff]))(?P<marked>\S.{0,199})$
    | (?:\A|(?<=\n\n))(?P<underlined>[^\s|>*+-].{0,99})\n(?P<rule>={3,}|-{3,})[ \t]*$
    """,
    re.MULTILINE | re.VERBOSE,
)
_NUMBERED_HEADING = re.compile(
    r"""
    ^[ \t\u3000]{0,8}(?P<numbered>
        (?: (?P<chapter>第[一二三四五六七八九十百\d]+(?:章|单元|部分)|(?:Chapter|Unit|Part)[ ]\d+)
          | (?P<section>第[一二三四五六七八九十\d]+[节课讲]|[一二三四五六七八九十]+、|Lesson[ ]\d+)
          | [（(][一二三四五六七八九十]+[）)]
        )(?:[^\n。，；]{0,50}[^\s。，；.,;])?
    )[ \t]*$
    """,
    re.MULTILINE | re.VERBOSE,
)


def read_markdown(content: bytes, name: str) -> list[Block]:
    text = _FRONT_MATTER.sub("", decode(content, name))
    mask = masked(text)
    headings = list(_HEADING.finditer(mask))
    if len(headings) <= 1:
        start = headings[0].end() if headings else 0
        headings += _NUMBERED_HEADING.finditer(mask, start)
    blocks: list[Block] = []
    start = 0
    for found in headings:
        blocks += _body(text[start : found.start()])
        blocks.append(_heading(text, found))
        start = found.end()
    return blocks + _body(text[start:])


def _heading(text: str, found: re.Match[str]) -> Block:
    if found.re is _NUMBERED_HEADING:
        group, level = "numbered", numbered_level(found[0])
    elif found["marks"]:
        group, level = "marked", len(found["marks"])
    else:
        group, level = "underlined", 1 if found["rule"][0] == "=" else 2
    title = re.sub(r"\s+#+$", "", text[found.start(group) : found.end(group)].strip())
    return Block(re.sub(r"^\*\*([^*]+)\*\*$", r"\1", title), level)


def numbered_level(line: str) -> int | None:
    """The level of a line such as "第一章 概率" or "一、古典概型", below every marked heading."""
    found = _NUMBERED_HEADING.fullmatch(line)
    return found and (7 if found["chapter"] else 8 if found["section"] else 9)


def _body(text: str) -> list[Block]:
    return [Block(text)] if text.strip() else []
