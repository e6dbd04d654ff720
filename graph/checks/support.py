"""Whether a passage says what a statement says.

Shared words prove nothing, since "A causes B" and "B causes A" share them all. So a statement must
follow whole clauses of the passage in order, and neither add nor drop a word: "net work equals
the kinetic energy" is one word short of the truth.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from graph.checks.statements import Statement, Tokens, is_number, statements

# These are stems. A clause that holds one limits the rest of its sentence.
_CONDITIONS = frozenset(["if", "unless", "until", "except"])
_LIMITS = _CONDITIONS | {"onli", "wrong", "fals", "myth", *"若只除时当错误"}


@dataclass(frozen=True, slots=True)
class Support:
    # Which of the texts say it.
    texts: frozenset[int]
    # Numbers that differ: the statement's, then the text's.
    changed: tuple[tuple[str, str], ...] = ()


def support(statement: Statement, texts: Sequence[str], any_number: bool = False) -> Support | None:
    """Which of the texts support the statement, or None if they do not.

    With `any_number`, numbers may differ, and the differences are returned in `changed`.
    """
    tokens = statement.tokens
    used: set[int] = set()
    changed: list[tuple[str, str]] = []
    while tokens:
        best: tuple[Tokens, int, list[tuple[str, str]]] | None = None
        for index, text in enumerate(texts):
            heading, orders = _read(text)
            # A statement may open with the passage's heading, as in "Newton's second law says ...",
            # though the passage's sentence does not repeat it.
            named = heading and tokens[: len(heading)] == heading
            for rest in (tokens, tokens[len(heading) :]) if named else (tokens,):
                if not rest:
                    return Support(frozenset(used), tuple(changed))
                for clauses in orders:
                    taken, whole, differences = _follow(rest, clauses, any_number)
                    # Part of a sentence counts only if it is the whole statement: halves of two
                    # true sentences can make a false one.
                    fits = whole or (taken == len(rest) and not used)
                    if taken and fits and (best is None or len(rest) - taken < len(best[0])):
                        best = rest[taken:], index, differences
        if best is None:
            return None
        tokens = best[0]
        used.add(best[1])
        changed += best[2]
    return Support(frozenset(used), tuple(changed))


# A class asks about the same few passages all day.
@lru_cache(maxsize=512)
def _read(text: str) -> tuple[Tokens, list[tuple[Tokens, ...]]]:
    """A passage's heading, and the clauses of each of its sentences.

    A sentence with a condition is listed in both orders: "if A, B" and "B if A".
    """
    first, _, body = text.partition("\n")
    titled = body and len(first) <= 120 and not first.rstrip().endswith((".", "。"))
    headings = statements(first.replace("›", ">").rpartition(">")[2]) if titled else []
    found = []
    for sentence in statements(text):
        if sentence.text.endswith(("?", "？")):
            continue  # "Is mass a vector?" has the words of a claim that it does not make
        clauses, tokens = sentence.clauses, sentence.tokens
        found.append(clauses)
        places = [at for at, token in enumerate(tokens) if token in _CONDITIONS]
        if places == [0] and len(clauses) > 1:
            found.append((clauses[1], clauses[0], *clauses[2:]))
        elif len(places) == len(clauses) == 1 and tokens[places[0] - 1] not in ("onli", "even"):
            found.append((tokens[places[0] :] + tokens[: places[0]],))
    return headings[0].tokens if headings else (), found


def _follow(
    tokens: Tokens, clauses: tuple[Tokens, ...], any_number: bool
) -> tuple[int, bool, list[tuple[str, str]]]:
    """How many tokens match the clauses, whether every clause matched, and changed numbers."""
    at, whole = 0, True
    changed: list[tuple[str, str]] = []
    for clause in clauses:
        given = tokens[at : at + len(clause)]
        if given == clause:
            at += len(clause)
        elif any_number and (differences := _other_numbers(given, clause)):
            at += len(clause)
            changed += differences
        elif _LIMITS.isdisjoint(clause):
            whole = False
        else:
            return 0, False, []
    return at, whole, changed


def _other_numbers(given: Tokens, clause: Tokens) -> list[tuple[str, str]]:
    """Where the two differ, if it is only in numbers."""
    if len(given) != len(clause):
        return []
    pairs = [(a, b) for a, b in zip(given, clause, strict=True) if a != b]
    return pairs if all(is_number(a) and is_number(b) for a, b in pairs) else []
