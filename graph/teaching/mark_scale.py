"""What a piece of work is marked out of, and a model's scores fitted to that."""

import math
import re
import unicodedata
from collections.abc import Sequence

from graph.teaching.submissions import MAX_TASK

# The marks for each criterion, where nobody has said what the work is worth.
OUT_OF = 5
MAX_MARKS = 300
_MARKS = (
    r"(?:out of|满分[是为:]?)\s?(\d{1,3})(?!\d)分?"
    r"|(?<![\d.])(\d{1,3})[ -]?(?:mark(?:s|er)?\b|分(?![钟之米贝]))"
)
_ANYWHERE = re.compile(_MARKS, re.I)
# In the work itself, "15 marks" may be part of the story, unless it is set apart.
_SET_APART = re.compile(
    rf"(?:^(?:(?:it'?s|it|is|this|an?|worth|这是?|一?道|本?题|共|按)\s*)*|[(\[【](?:本小?题|共)?)"
    rf"(?:{_MARKS})(?=[)\]】:,.\n]|$| question|的?题)",
    re.I,
)


def stated(task: str, typed: str) -> int | None:
    """The marks that the message itself gives, if it gives only one number."""
    task, head = (unicodedata.normalize("NFKC", each[:MAX_TASK]) for each in (task, typed))
    found = {int(a or b) for a, b in _ANYWHERE.findall(task) + _SET_APART.findall(head)}
    return min(found) if len(found) == 1 and 0 < min(found) <= MAX_MARKS else None


def is_only_marks(text: str) -> bool:
    """Whether it says what the work is worth and no more, as in "/mark out of 15"."""
    rest, count = _SET_APART.subn("", unicodedata.normalize("NFKC", text[:MAX_TASK]))
    return count > 0 and not any(map(str.isalnum, rest))


def vouched(marks: int | None, quote: str, seen: str) -> int | None:
    """The marks that a model names, if what it had `seen` really gives them."""
    if not marks or not 0 < marks <= MAX_MARKS:
        return None
    quote, seen = (unicodedata.normalize("NFKC", each).casefold() for each in (quote, seen))
    if marks in {int(a or b) for a, b in _ANYWHERE.findall(seen)}:
        return marks
    # The quotation may give them in words, or part by part.
    numbers = list(map(int, re.findall(r"\d{1,6}", quote)))
    real = quote.strip() and "".join(quote.split()) in "".join(seen.split())
    return marks if real and (not numbers or marks in (*numbers, sum(numbers))) else None


def fitted(scores: Sequence[tuple[float, float]], marks: int | None) -> list[tuple[int, int]]:
    """Each score and its maximum as whole numbers, whose maxima add up to `marks`."""
    most = [OUT_OF] * len(scores)
    if marks:
        whole = sum(out_of for _, out_of in scores)
        shares = [out_of * marks / whole for _, out_of in scores]
        most = list(map(math.floor, shares))
        by_remainder = sorted(range(len(most)), key=lambda at: most[at] - shares[at])
        for at in by_remainder[: marks - sum(most)]:
            most[at] += 1
    parts = (min(max(score / out_of, 0), 1) for score, out_of in scores)
    return [(math.floor(part * top + 0.5), top) for part, top in zip(parts, most, strict=True)]
