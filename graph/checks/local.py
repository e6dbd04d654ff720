"""The checks of an answer that need no model. What they cannot verify gets the verdict "doubt"."""

import asyncio
import re
from collections.abc import Sequence

from graph import maths
from graph.checks.statements import Statement, Tokens, is_number, is_word, only_invites, statements
from graph.checks.sums import false_sums, numbers_in
from graph.checks.support import support
from graph.checks.verdict import Conversation, Verdict, cited, without_labels
from graph.maths.assertions import claims_in
from memory.learner.coached_problems import LONGEST_KEY

# A longer answer still has its labels and maths checked; its wording is left to the judge.
MAX_STATEMENTS = 60
# How many characters of the student's earlier messages are read for givens.
MAX_EARLIER = 2000

_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_ID = re.compile(r"\b[A-Z]+\d+[A-Z][A-Z\d]*\b|\bQ\d+\b", re.A)
_GUESS = re.compile(r"[?？吗=]|\b(?:i|my|answer|right|is it|true)\b|我|答案|对不对", re.I)
_RESULT_WORDS = frozenset(["answer", "result", "get", "give", "equal", *"答案结果等于得到算"])


async def check_locally(
    question: str,
    answer: str,
    passages: Sequence[str],
    computed: Sequence[str] = (),
    conversation: Conversation = (),
) -> Verdict:
    """Passed, failed or doubt. A passage may have its heading as its first line."""
    return await asyncio.to_thread(_check, question, answer, passages, computed, conversation)


async def misses_key(answer: str, key: str) -> bool:
    """Whether there is a final answer to reach, short enough to look for, and it is not there."""
    return 0 < len(key) <= LONGEST_KEY and not await maths.reaches(answer, key)


def _check(
    question: str,
    answer: str,
    passages: Sequence[str],
    computed: Sequence[str],
    conversation: Conversation,
) -> Verdict:
    body = without_labels(answer)
    if not any(character.isalnum() for character in body):
        return Verdict("failed", "local", ("The answer is empty.",))
    faults = [
        f"There is no passage [S{number}]. Cite only the passages that were given."
        for number in cited(_CODE.sub("", answer))
        if not 1 <= number <= len(passages)
    ]
    own_words = [text for role, text in conversation if role == "user"]
    sums = false_sums(_CODE.sub("", body), [*own_words, question])
    faults += [f"Redo this calculation, which is wrong: {each}" for each in sums.asserted]
    if faults:
        return Verdict("failed", "local", tuple(faults[:5]))
    if sums.supposed:
        doubts = (f"This is false, and must not read as true: {each}" for each in sums.supposed)
        return Verdict("doubt", "local", tuple(doubts)[:5], shows_false_sum=True)

    ids = set(_ID.findall(question))
    said = statements(_ID.sub(lambda found: "" if found[0] in ids else found[0], body))
    said = [statement for statement in said if not only_invites(statement.text)]
    if len(said) > MAX_STATEMENTS:
        return Verdict("doubt", "local", ("The answer is too long to compare with the passages.",))
    asked = statements(_ID.sub("", question))
    numeric = any(_numbers(statement.tokens) for statement in said)
    earlier = statements("\n".join(own_words)[-MAX_EARLIER:]) if numeric else []
    # An answer may repeat the numbers that the student has given, but their guess supports nothing.
    givens = [s.text for s in [*asked, *earlier] if _numbers(s.tokens)]
    givens = [text for text in givens if not _GUESS.search(text)][:MAX_STATEMENTS]
    texts = [*passages, *computed, *givens]
    used: set[int] = set()
    unsupported = []
    verified = False
    for statement in said:
        if found := support(statement, texts):
            used |= found.texts
            # A word or two would be found in the passage even if it were the wrong answer, so only
            # a longer statement counts as verified.
            evidence = any(index < len(texts) - len(givens) for index in found.texts)
            verified |= evidence and len(statement.tokens) > 2
        elif _calculated(statement, [*asked, *earlier], computed):
            verified = True
        else:
            unsupported.append(statement)

    sources = tuple(index for index in sorted(used) if index < len(passages))
    # If the question or a tool supplies numbers, the answer may rightly differ from the passage's.
    own_numbers = computed or any(_numbers(statement.tokens) for statement in asked)
    if not own_numbers and (fault := _contradiction(unsupported, passages, conversation)):
        return Verdict("failed", "local", (fault,))
    reasons = [f'No passage was found to say: "{s.text[:200]}"' for s in unsupported]
    if not reasons and not verified:
        reasons = ["The answer states nothing that could be verified."]
    return Verdict("doubt" if reasons else "passed", "local", tuple(reasons[:5]), sources)


def _numbers(tokens: Tokens) -> list[str]:
    return [token for token in tokens if is_number(token)]


def _calculated(statement: Statement, asked: Sequence[Statement], computed: Sequence[str]) -> bool:
    """Whether the statement only gives a tool's result, or correctly works out the sum asked.

    Correct arithmetic on other numbers may still be the wrong calculation, so the judge decides.
    """
    bare = "".join(token for token in statement.tokens if token not in _RESULT_WORDS)
    for result in statements(computed[-1])[-1:] if computed else ():
        if bare in ("".join(result.tokens), "".join(result.tokens).rpartition("=")[2]):
            return True
    start, *steps = bare.split("=")
    if not steps or any(is_word(t) and t not in _RESULT_WORDS for t in statement.tokens):
        return False
    sums = ["".join(t for t in clause if not is_word(t)) for s in asked for clause in s.clauses]
    if start not in (text.rstrip("=") for text in sums):
        return False
    claims = claims_in(statement.text)
    return not claims.wrong and claims.confirmed >= len(steps)


def _contradiction(
    unsupported: Sequence[Statement], passages: Sequence[str], conversation: Conversation
) -> str:
    """The fault, if the answer repeats a passage's sentence with one number changed; else "".

    With more numbers changed, or one from the conversation, it is taken for a new example.
    """
    numeric = [statement for statement in unsupported if _numbers(statement.tokens)]
    if len(numeric) != 1 or len(numeric[0].tokens) < 4:
        return ""
    found = support(numeric[0], passages, any_number=True)
    if not found or len(found.changed) != 1:
        return ""
    given, wanted = found.changed[0]
    if _rounds_to(wanted, given) or _rounds_to(given, wanted):
        return ""
    if any(given in numbers_in(text) for _, text in conversation):
        return ""
    return f'The passage has {wanted}, not {given}, in: "{numeric[0].text[:200]}"'


def _rounds_to(exact: str, rough: str) -> bool:
    return round(float(exact), len(rough.partition(".")[2])) == float(rough)
