"""Splits a document's blocks into passages, following its headings."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from knowledge.types import Block, Chunk, Headings

# In UTF-8 this is about 330 English words or 660 Chinese characters, which say about as much.
PASSAGE_BYTES = 2000
# A question or code listing is kept in one passage unless it is longer than this.
WHOLE_CHARACTERS = 8000

# Code and formulas, which must not be cut. The length limits keep a stray delimiter from swallowing
# a chapter, and keep the scan linear.
_WHOLE = re.compile(
    r"""
      ^[ \t>]{0,12}(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    | `[^`\n]{1,500}`
    | \\[$\\]
    | \$\$(?:(?!\n\n\#{1,6}[ ])(?s:.)){1,6000}?\$\$
    | \\\[(?:(?!\n\n\#{1,6}[ ]|(?<!\\)\\\[)(?s:.)){1,6000}?\\\]
    | \\begin\{(?P<environment>[a-zA-Z*]+)\}(?s:.{0,6000}?)\\end\{(?P=environment)\}
    | \\\(.{1,500}?\\\)
    | \$[^$\n]{1,1000}\$
    """,
    re.MULTILINE | re.VERBOSE,
)
# Where a text may be cut, from the best place to the last resort.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\n(?:[ \t]*\n)+(?![ ]{4}|\t|\n)",
        r"\n(?![ \t\n])",
        r"[。！？]+[”’）]?|[.!?][\"')]?\s+",
        r"[，；、]|\s+",
        r"[^\0]{200}",
    )
]
_PART = re.compile(
    r"""
    ^[ \t\u3000]{0,8}(?P<title>[一二三四五六七八九十]{1,3}、(?:
        [^\n。，；|]{0,50}[^\s。，；.,;\d](?=[ \t]*$)
      | [^\n。，；：:（(]{1,12}题(?=[：:（(。. ])
    ))[：:。.]?[ \t]*
    """,
    re.MULTILINE | re.VERBOSE,
)
_QUESTION = re.compile(
    r"""
    ^[ \t\u3000]{0,3}(?:\*\*)?(?:
        (?P<number>\d{1,3})[ ]?(?:[.．](?!\d)|[.．](?=\d{4}[ ]?年)|[、)])
      | (?:第|【?例题?|Question|Problem|Exercise|Q)[ ]?
        (?P<named>\d{1,3})(?![\d ]*[章节课页讲单部步])
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# Signs that a numbered paragraph is a question. The last sign shows how far the question runs.
_ASKS = re.compile(
    r"""
      [?？] | [（(][ \u3000]*[）)] | _{3} | [（(]\d+[ ]?(?:分|marks?|points?)[）)]
    | (?<![A-Za-z])[A-H][.．、)）] | ^[ \t]*[（(](?:\d|[a-h]|[ivxⅠ-Ⅵ]+)[）)]
    | (?<![要需追请])求 | 证明 | 计算(?!机) | 下列 | 答案 | 解析
    | \b(?:Answer|Solution|Find|Prove|Show|Solve|Calculate|Explain|Describe)\b
    """,
    re.MULTILINE | re.VERBOSE,
)
_ASKS_WITHIN = 600


def masked(text: str, longest: int | None = None) -> str:
    """The same length as the text, with formulas and code blanked so that nothing matches there."""
    return _WHOLE.sub(
        lambda found: found[0] if longest and len(found[0]) > longest else "\0" * len(found[0]),
        text,
    )


def split(blocks: Sequence[Block]) -> tuple[list[Headings], list[Chunk]]:
    """The outline and the chunks. Chunks end with their page, unless in a question or formula."""
    sections: list[tuple[Headings, int | None, list[Block]]] = [((), None, [])]
    above: list[tuple[int, str]] = []
    for block in _with_parts(blocks):
        if block.level is None:
            sections[-1][2].append(block)
        else:
            above = [entry for entry in above if entry[0] < block.level]
            above.append((block.level, block.text))
            sections.append((tuple(title for _, title in above), block.page, []))
    outline = [headings for headings, _, _ in sections[1:]]
    chunks: list[Chunk] = []
    for (headings, page, body), following in zip(sections, [*outline, ()], strict=True):
        chunks += _pack(headings, body)
        if headings and not body and len(following) <= len(headings):
            # An empty section gets a chunk, or a syllabus of headings alone could not be found.
            chunks.append(Chunk(headings, page, headings[-1]))
    return outline, chunks


def _with_parts(blocks: Sequence[Block]) -> Iterator[Block]:
    """Makes a heading of each "一、" line that a reader left in the text."""
    level = 8
    for block in blocks:
        if block.level is not None and _PART.match(block.text):
            level = block.level
        alone = len(blocks) == 1 and "\n" not in block.text.strip()
        if block.level is not None or alone or "、" not in block.text:
            yield block
            continue
        start = 0
        for found in _PART.finditer(masked(block.text)):
            if (before := block.text[start : found.start()]).strip():
                yield Block(before, None, block.page)
            yield Block(block.text[slice(*found.span("title"))], level, block.page)
            start = found.end()
        if not start or block.text[start:].strip():
            yield Block(block.text[start:], None, block.page)


def _pack(headings: Headings, body: Sequence[Block]) -> Iterator[Chunk]:
    text = "".join(block.text for block in body)
    mask = masked(text, WHOLE_CHARACTERS)
    starts = list(accumulate((len(block.text) for block in body), initial=0))
    cuts = {0}
    for start, end in pairwise(starts):
        pieces = _pieces(text[start:end], mask[start:end], 0)
        cuts.update(accumulate(map(len, pieces), initial=start))
    cuts -= {at for at in cuts if at and mask[at - 1 : at + 1] == "\0\0"}
    for start, end in _questions(mask):
        cuts.difference_update(range(start, end))
        cuts.update((start, end))
    groups: list[tuple[int | None, list[str]]] = []
    size = 0
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end]
        first = min(end - len(piece.lstrip()), end - 1)
        page, length = body[bisect_right(starts, first) - 1].page, len(piece.encode())
        if not groups or size + length > PASSAGE_BYTES or page != groups[-1][0]:
            groups.append((page, []))
            size = 0
        groups[-1][1].append(piece)
        size += length
    for page, group in groups:
        if joined := "".join(group).lstrip("\n").rstrip():
            yield Chunk(headings, page, joined)


def _questions(mask: str) -> Iterator[tuple[int, int]]:
    """Where each numbered question starts and ends."""
    found = [(one.start(), int(one["number"] or one["named"])) for one in _QUESTION.finditer(mask)]
    done = 0
    for at, (start, number) in enumerate(found):
        if start < done:
            continue
        ahead = found[at + 1 : at + 12]
        # Steps numbered 1, 2, 3 inside question 7 belong to it, if question 8 follows them.
        following = next((place for place, other in ahead if other == number + 1), None)
        if following is not None and following - start <= WHOLE_CHARACTERS / 2:
            if _ASKS.search(mask, start, following):
                yield start, (done := following)
            continue
        limit = min(ahead[0][0] if ahead else len(mask), start + WHOLE_CHARACTERS)
        end = start
        for sign in _ASKS.finditer(mask, start, limit):
            if sign.start() - end > (_ASKS_WITHIN if end > start else PASSAGE_BYTES):
                break
            end = sign.end()
        if end > start:
            # Extend it to the end of that paragraph, or failing that, of the line.
            for ending in ("\n\n", "\n"):
                stop = mask.find(ending, end, limit)
                if stop >= 0 and (ending == "\n" or stop - end <= _ASKS_WITHIN):
                    near_end = ending == "\n" and limit - end <= _ASKS_WITHIN
                    yield start, (done := limit if near_end else stop + len(ending))
                    break
            else:
                if limit < start + WHOLE_CHARACTERS:
                    yield start, (done := limit)


def _pieces(text: str, mask: str, depth: int) -> Iterator[str]:
    if depth == len(_BREAKS) or len(text.encode()) <= PASSAGE_BYTES:
        yield text
        return
    start = 0
    for end in [*(found.end() for found in _BREAKS[depth].finditer(mask)), len(text)]:
        if end > start:
            yield from _pieces(text[start:end], mask[start:end], depth + 1)
        start = end
