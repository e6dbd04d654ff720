"""Whether a reply tells the student something that could be wrong, and so is worth a judge.

This goes by the reply's shape: how much of it is not a question, and what in it is new.
"""

import re

from graph.checks.sums import numbers_in
from graph.checks.verdict import without_labels
from graph.models import estimate_tokens
from knowledge.index.tokenize import content_words, sentences

# With this many tokens outside its questions, a reply explains something. Feedback spends some on
# the student's own words and their next task, and a coaching move has a specialist's working
# behind it, so they may be longer.
EXPLANATION_TOKENS = 60
LONG_FEEDBACK_TOKENS = 160
LONG_MOVE_TOKENS = 300
LEAD_IN_TOKENS = 15

_LIST_NUMBER = re.compile(r"^[ \t>*]*\d{1,2}[.)、] ?(?!\d)", re.M)
_FIRST_PERSON = re.compile(r"(?:^\W*|, (?:\w+ )?)I\b|\bI['’]|我(?![们国])")
_INTERROGATIVE = re.compile(
    r"\b(?:what|why|how|when|where|who|which)(?:'?s)?\b|什么|[啥怎咋哪谁几]|[如为]何|多少", re.I
)


def only_asks(reply: str) -> bool:
    """Whether it is a question, with at most a few words before it and no result."""
    told = _told(reply)
    return _asks(reply) and estimate_tokens(told) < LEAD_IN_TOKENS and not numbers_in(told)


def explains(reply: str) -> bool:
    return estimate_tokens(_told(reply)) >= EXPLANATION_TOKENS


def is_long_move(reply: str) -> bool:
    return estimate_tokens(_told(reply)) >= LONG_MOVE_TOKENS


def has_substance(reply: str, message: str, earlier: str, last_reply: str, *, asked: bool) -> bool:
    """`message` is what the reply answers, and `earlier` is the conversation before that.

    `asked` says that the message is a question or a request.
    """
    told, theirs = _told(reply), set(content_words(message))
    # The student took up the tutor's question, and the reply is feedback on what they said.
    feedback = not asked and _asks(last_reply) and theirs.intersection(content_words(last_reply))
    if estimate_tokens(told) >= (LONG_FEEDBACK_TOKENS if feedback else EXPLANATION_TOKENS):
        return True
    if numbers := set(numbers_in(told)):
        numbers.difference_update(numbers_in(message), numbers_in(earlier))
    if numbers:
        return True
    words = set(content_words(told))
    on_topic, adds = bool(words & theirs), bool(words - theirs)
    if _INTERROGATIVE.search(message):
        return adds and on_topic if _asks(reply) else any(map(str.isalnum, told))
    # After a question from the tutor, the message is the student's answer, and this the verdict.
    return adds and on_topic and not _asks(last_reply)


def _told(reply: str) -> str:
    """The reply without its questions. Clauses that lead up to a question stay.

    Where it asks something, what the tutor says of themselves only explains why they ask.
    """
    asks = _asks(reply)
    kept = [
        sentence[: max(sentence.rfind(", "), sentence.rfind("，"), 0)]
        if _asks(sentence)
        else sentence
        for sentence in sentences(_LIST_NUMBER.sub("", without_labels(reply)))
        if not (asks and _FIRST_PERSON.search(sentence) and not re.search(r"[=\d]", sentence))
    ]
    return " ".join(filter(None, kept))


def _asks(text: str) -> bool:
    return "?" in text or "？" in text
