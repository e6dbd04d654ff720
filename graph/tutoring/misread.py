"""With no model, tells a correction of a misread photo from a first step in solving it."""

import re
from difflib import SequenceMatcher

from graph import maths
from graph.context.turn import Turn
from graph.tutoring import message_kind
from memory.learner.coached_problems import Problem

MAX_LENGTH = 300
# Words and punctuation, between which the formulas stand.
_PROSE = re.compile(
    r"\b(?!(?:sin|cos|tan|log|ln|sqrt)\b)[a-z][a-z'’]+\b|[一-鿿，。：；？！,:;?!$\n]|\.(?!\d)", re.I
)
_SIGN = re.compile(r"[-−+=<>≤≥]")


async def corrected(turn: Turn, problem: Problem, text: str) -> str:
    """The problem's text with the formula that this message corrects, or "".

    A correction comes straight after the photo. It is nearly what was read, and does not follow
    from it. A step would have fewer terms, or move one.
    """
    fresh = turn.history and turn.history[-1].get("read") and not problem["attempted"]
    if not fresh or turn.incoming.file_text or len(text) > MAX_LENGTH:
        return ""
    given = max(formulas(text), key=len, default="")
    if not given or message_kind.is_attempt(text) or message_kind.is_attempt(given):
        return ""
    read = next((each for each in formulas(problem["text"]) if _is_slip(each, given)), "")
    if not read or (await maths.check_work(read, given)).verdict in ("right", "unfinished"):
        return ""
    return problem["text"].replace(read, given, 1)


def formulas(text: str) -> list[str]:
    pieces = (piece.strip() for piece in _PROSE.split(text))
    return [piece for piece in pieces if 2 < len(piece) <= MAX_LENGTH and re.search(r"\d", piece)]


def _is_slip(read: str, given: str) -> bool:
    """Whether the two differ as a misreading does: by a few characters, with no term lost."""
    read, given = "".join(read.split()), "".join(given.split())
    changes = SequenceMatcher(None, read, given, autojunk=False).get_opcodes()
    edits = sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in changes if tag != "equal")
    whole = len(_SIGN.findall(given)) >= len(_SIGN.findall(read))
    return whole and 0 < edits <= max(2, len(read) // 4)
