"""Sets aside the citations in a model's text that cannot be true."""

import re
from collections.abc import Sequence

from graph.checks.verdict import LABELS, cited, without_forged_notes, without_labels
from knowledge.index.tokenize import content_words, is_chinese, vocabulary

# An answer with at least `_ENOUGH_WORDS` words of content that has fewer than `_SHARED_WORDS` of
# them in common with a passage did not come from it.
_ENOUGH_WORDS = 6
_SHARED_WORDS = 2
_FORMULA = re.compile(r"[^\s$=]{1,40} ?= ?[^\s$=.,，。]{1,40}")


def tidied(draft: str, passages: int) -> str:
    """The draft without forged closing notes, or labels of passages that do not exist."""

    def if_real(label: re.Match[str]) -> str:
        return label[0] if all(0 < n <= passages for n in cited(label[0])) else ""

    return LABELS.sub(if_real, without_forged_notes(draft)).strip()


def used(answer: str, passages: Sequence[str]) -> list[int]:
    """The indexes of the passages that an answer cites and may have come from."""
    places = (number - 1 for number in cited(answer) if 0 < number <= len(passages))
    return [place for place in places if may_rest_on(answer, passages[place])]


def may_rest_on(answer: str, passage: str) -> bool:
    """False only if they are in one language and still have next to nothing in common."""
    answer = without_labels(answer)
    words = content_words(answer)
    if len(words) < _ENOUGH_WORDS or is_chinese(answer) != is_chinese(passage):
        return True
    held = vocabulary(passage)
    if sum(held.holds(word) == 1 for word in words if len(word) > 1) >= _SHARED_WORDS:
        return True
    formulas = passage.replace(" ", "")
    return any(each.replace(" ", "") in formulas for each in _FORMULA.findall(answer))
