"""Whether a passage says what a statement says.

Shared words prove nothing, since "A causes B" and "B causes A" share them all. So a statement must
follow whole clauses of the passage in order, add no word, and drop nothing that changes the sense.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from graph.checks.statements import Statement, Tokens, is_number, is_word, remembered
from knowledge.words import is_chinese

# These are stems. A clause that holds one limits the rest of its sentence.
_LIMITS = frozenset(
    [
        "if",
        "unless",
        "when",
        "onli",
        "except",
        "until",
        "wrong",
        "fals",
        "myth",
        "若",
        "如",
        "只",
        "除",
        "时",
        "当",
        "错",
        "误",
    ]
)
_VITAL = _LIMITS | frozenset(
    [
        "not",
        "no",
        "non",
        "nor",
        "neither",
        "without",
        "rare",
        "few",
        "less",
        "more",
        "most",
        "net",
        "不",
        "没",
        "无",
        "非",
        "未",
        "否",
        "反",
        "负",
        "合",
    ]
)


@dataclass(frozen=True, slots=True)
class Support:
    # Which of the texts say it.
    texts: frozenset[int]
    # Numbers that differ: the statement's, then the text's.
    changed: tuple[tuple[str, str], ...] = ()


def support(statement: Statement, texts: Sequence[str], any_number: bool = False) -> Support | None:
    """With `any_number`, one number stands for another, and the differences are noted."""
    tokens = statement.tokens
    used: set[int] = set()
    changed: list[tuple[str, str]] = []
    while tokens:
        best: tuple[Tokens, int, list[tuple[str, str]]] | None = None
        for index, text in enumerate(texts):
            sentences = remembered(text)
            for rest in dict.fromkeys((tokens, _without_heading(tokens, text))):
                if not rest:
                    return Support(frozenset(used), tuple(changed))
                for sentence in sentences:
                    taken, whole, differences = _follow(rest, sentence, any_number)
                    # Halves of two sentences do not make a true one.
                    fits = whole or (taken == len(rest) and not used)
                    if taken and fits and (best is None or len(rest) - taken < len(best[0])):
                        best = rest[taken:], index, differences
        if best is None:
            return None
        tokens = best[0]
        used.add(best[1])
        changed += best[2]
    return Support(frozenset(used), tuple(changed))


def _without_heading(tokens: Tokens, text: str) -> Tokens:
    """As in "Newton's second law says ...", where the passage names its subject only on top."""
    first, _, body = text.partition("\n")
    if body and len(first) <= 120 and not first.rstrip().endswith((".", "。")):
        for heading in remembered(first.replace("›", ">").rpartition(">")[2]):
            if tokens[: len(heading.tokens)] == heading.tokens:
                return tokens[len(heading.tokens) :]
    return tokens


def _follow(
    tokens: Tokens, sentence: Statement, any_number: bool
) -> tuple[int, bool, list[tuple[str, str]]]:
    """How many tokens follow the sentence, whether they cover all of it, and changed numbers."""
    at, whole = 0, True
    changed: list[tuple[str, str]] = []
    if tokens[0] not in sentence.tokens and not any_number:
        return 0, False, []
    for clause in sentence.clauses:
        taken, differences = _follow_clause(tokens[at : at + len(clause)], clause, any_number)
        if not taken and not _LIMITS.isdisjoint(clause):
            return 0, False, []
        at += taken
        whole = whole and taken > 0
        changed += differences
    return at, whole, changed


def _follow_clause(
    tokens: Tokens, clause: Tokens, any_number: bool
) -> tuple[int, list[tuple[str, str]]]:
    at, spare = 0, len(clause) // 5
    changed = []
    for place, wanted in enumerate(clause):
        given = tokens[at] if at < len(tokens) else " "
        if given == wanted:
            at += 1
        elif any_number and is_number(given) and is_number(wanted):
            changed.append((given, wanted))
            at += 1
        elif spare and 0 < place < len(clause) - 1 and is_word(wanted) and wanted not in _VITAL:
            spare = min(spare - 1, 1 if is_chinese(wanted) else 0)
        else:
            return 0, []
    return at, changed
