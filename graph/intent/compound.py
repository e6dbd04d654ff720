"""Splits a message that asks several things into one request for each."""

import re
from functools import partial

from graph.tutoring.message_kind import has_topic, is_follow_up, is_problem

_pattern = partial(re.compile, flags=re.I | re.X)

# A longer message is pasted material, and stays whole.
_LONGEST = 2000
MOST_PARTS = 3
_REMIND = _pattern(r"\bremind\s+me\b|\b(?:reminder|alarm)\b|提醒|闹钟|叫我")
_QUIZ = _pattern(r"^(?:quiz|test)\s+me\b|^考考我")
_NEEDS_THE_REST = _pattern(
    r"""\b(?:it|its|they|them|their|difference|relationship)\b | ^what\S*\s+(?:\w+\s+)?the\s+\w+\W*$
    | 它|区别|关系"""
)
_WHOLE = _pattern(
    r"""^\s*[/／] | ``` | [{}] | \b(?:def|import|return)\s.*\n | [(（][1a][)）] | ①
    | \b(?:plan|timetable|schedule)\b | 计划|规划"""
)
_JOINT = _pattern(
    r"""(?:(?<=[?？.。!！;；,，])|\band\b)\s*(?:oh\s+)?(?:and\s+)?(?:also|btw
    |by\s+the\s+way|separately)\b,?
    | (?:\band\s+(?:then\s+)?|\bthen\s+|\balso\s+|(?<=[?.!]\s))
        (?=(?:please\s+|can\s+you\s+)?(?:remind\s+me|set\s+an?\s+(?:reminder|alarm))\b)
    | (?<=[?？。!！;；,，\s])(?:另外|还有|顺便问?一?下?|对了|此外)[，,]?
    | (?:(?<=[?？。])|(?:然后|并且|[，,]再))(?=[^，,。？?]{0,12}提醒我)
    | (?:\band\s+(?:then\s+)?|\bthen\s+|然后再?|[，,]再)(?=(?:quiz|test)\s+me\b|考考我)
    | (?:\band\s+|(?<=[?？])\s*)(?=what(?:['’]?s|\s+is|\s+are)\s+[a-z -]{3,30}\W*$|什么是)"""
)
_ASKS = _pattern(
    r"""^(?:please\s+|can\s+you\s+)?(?:what|whats|why|how|when|where|who|which|is|are|does|explain
        |define|solve|tell|give|translate|describe|quiz)\b
    | 什么|啥|怎么|如何|多少|哪|谁|吗|解释|讲[讲一解]|介绍|翻译"""
)


def split(text: str) -> list[str]:
    """The separate requests in a message. When in doubt it stays whole."""
    if len(text) > _LONGEST or _WHOLE.search(text):
        return [text]
    parts: list[str] = []
    start = 0
    for joint in _JOINT.finditer(text):
        before, after = _trim(text[start : joint.start()]), _trim(text[joint.end() :])
        # All that follows "remind me" may be the reminder's own text.
        if _REMIND.search(before) or len(parts) == MOST_PARTS - 1:
            break
        leans = is_follow_up(after) or is_problem(before) or _NEEDS_THE_REST.search(after)
        stands = _QUIZ.search(after) or (_ASKS.search(after) and not leans)
        asked = _ASKS.search(before) or is_problem(before)
        if asked and has_topic(before) and (_REMIND.search(after) or stands):
            parts.append(before)
            start = joint.end()
    return [*parts, _name_it(_trim(text[start:]), parts[-1])] if parts else [text]


def _trim(part: str) -> str:
    return part.strip().strip(",，;；").strip()


def _name_it(part: str, earlier: str) -> str:
    """Put the topic of the `earlier` part into "remind me to review it" or a bare "quiz me".

    Each part is handled alone, so it has to name its own topic.
    """
    named = re.search(
        r"^(?:(?:explain|define|describe|what\s+(?:is|are))\s+|什么是|讲讲|(?:讲|解释)一下)([^?.？。]+)",
        earlier,
        re.I,
    )
    if named and _REMIND.search(part):
        return re.sub(r"\b(?:it|this|that|them)(?=\W*$|\s+at\b)", lambda _: named[1], part, count=1)
    if named and (quiz := _QUIZ.search(part)) and not has_topic(part[quiz.end() :]):
        return f"{quiz[0]}{' on ' * quiz[0].isascii()}{named[1]}"
    return part
