"""Routes a message by command, rule or classifier, and asks the fast model only when unsure."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from graph.care import model_check
from graph.classifier import Intent, classify
from graph.commands import ALIASES, split_command
from graph.context.incoming import Level
from graph.general import small_talk
from graph.intent import push_rule, rules
from graph.intent.danger import in_danger, signal_in
from graph.models import Models
from graph.registry import for_flow
from graph.tutoring.message_kind import (
    is_attempt,
    is_follow_up,
    is_problem,
    is_question,
    is_vague,
    wants,
)

Tier = Literal["command", "rule", "classifier", "model"]

# At this probability or above, the classifier's result is used without asking the model.
SURE = 0.6
# Words of distress turn up in questions too ("苏联为什么崩溃"), so a classifier that is this sure
# of a question overrules them.
_OVERRULES = 0.8


@dataclass(frozen=True, slots=True)
class Route:
    intent: Intent
    tier: Tier
    # A command's English name, or one of the flows that have none: crisis, comfort, chat, unknown,
    # and clarify, which says how to ask for a plan or a reminder and starts nothing.
    flow: str
    # The message less its command.
    text: str

    @property
    def crisis(self) -> bool:
        return self.flow == "crisis"

    @property
    def care(self) -> Level:
        if self.crisis:
            return "alert"
        said = f"/{self.flow} {self.text}" if self.tier == "command" else self.text
        return "none" if signal_in(said).level == "none" else "weak"


class _Sorted(BaseModel):
    intent: Intent
    danger: bool = False


_FLOWS = {"academic": "ask", "emotional": "comfort", "other": "chat"}

_FEELINGS = (
    r"stress(?:ed|ful)?|anxious|anxiety|worried|nervous|scared|afraid|sad|depressed|lonely|upset"
    r"|overwhelmed|exhausted|tired|burn(?:t|ed)\s+out|hopeless|useless|worthless|stupid|miserable"
    r"|unhappy|frustrated|panick?ing|crying|bullied|a\s+failure"
)
# Comfort only replies, so a false match is harmless and these may match anywhere in a message.
_UPSET = re.compile(
    rf"""\bi(?:['’]?m|\s+am|\s+feel|\s+felt|\s+get|['’]ve\s+been|\s+keep)\b[^.?!]{{0,20}}
        \b(?:{_FEELINGS})\b
    | ^(?:so|really|feeling)\s+(?:\w+\s+)?(?:{_FEELINGS})\b | \bis\s+killing\s+me\b
    | \bi\s+(?:can['’]?t\s+(?:cope|sleep|do\s+this|take\s+it)
        |hate\s+(?:myself|school|my\s+life)
        |(?:want\s+to\s+)?give\s+up|have\s+no\s+friends|failed\s+(?:my|the))\b
    | 压力(?:好|很|太|山|有点|特别)大
    | (?:我|好|很|太|有点|特别)(?:焦虑|难过|难受|紧张|害怕|伤心|孤独|烦|累(?!计|加|积))
    | [累烦]死 | 崩溃 | 想哭 | 考砸 | 睡不着
    | 不想(?:学|上学) | 学不(?:下|进)去 | 心情(?:不好|很差) | 不开心""",
    re.I | re.X,
)
_TALK = {
    "help": re.compile(
        r"(?:help|帮助|怎么用|what\s+can\s+you\s+do|你(?:能|会|可以)(?:做|干)些?(?:什么|啥))\W*",
        re.I,
    ),
    "chat": re.compile(r"(?:tell\s+me\s+a\s+joke|讲个笑话)\W*|[\W\d]{0,3}", re.I),
}
# The classifier's "planning" is enough to start these flows, as they only show something. The first
# that matches is used.
_SHOWS = {
    "reminders": re.compile(
        r"""^(?:what|which|show|list|read|how\s+many|did\s+i|do\s+i|is|was|cancel|delete|turn\s+off)\b
            .*\b(?:alarms?|remind\w*|remember|forget)\b
        | (?:取消|删|关|显示|查看|几个|哪些|啥|有).{0,8}(?:闹[钟铃]|提醒)
        | (?:闹[钟铃]|提醒).{0,4}(?:取消|删|关|改|推迟)""",
        re.I | re.X,
    ),
    "today": re.compile(
        r"""^(?:what|anything|do\s+i|show)\w*\b.*\b(?:today|tasks|due|to.do|calendar)\b
        | 今天.{0,6}(?:啥|什么|任务) | (?:看|有什么|有啥).{0,3}(?:待办|安排|日程)""",
        re.I | re.X,
    ),
}
# The classifier takes any talk of days and hours for planning, and word problems are full of it. So
# a long message, or one with arithmetic, is treated as a question.
_LONGEST_WISH = 200
_WORKING = re.compile(r"[=$%×÷]|\d\s*[+*x]\s*\d")
# These words make the classifier see planning in "线性规划" or "remind me who Stalin was".
_PLANNING_WORD = re.compile(r"\bremind\s+me\b|\bplan\b|提醒(?:一下)?我|[计规]划", re.I)
_A_WISH = re.compile(
    r"""\b(?:me|my|plans?|schedule|timetable|routine|remind\w*|remember|forget|alarms?|timer|calendar
        |list|cancel|set|snooze|exams?|tests?|revis\w+|study|i\s+(?:want|wanna|need))\b
    | [一-鿿]""",
    re.I | re.X,
)


def by_rule(text: str) -> Route | None:
    """The route of what is plainly a message of its own: a command, a known phrase, a question."""
    return _ruled(text) or (_classified(text)[0] if is_question(text) else None)


def locally(text: str) -> tuple[Route, bool]:
    """The best route without a model, and whether it is sure enough to skip asking one."""
    found = _ruled(text)
    return (found, True) if found else _classified(text)


async def route(text: str, models: Models) -> Route:
    found, sure = locally(text)
    if sure or not models.has("fast"):
        return found
    system = f"{models.instructions('route')}\n{model_check.in_a_field(models)}"
    messages = [("system", system), ("user", text)]
    if guess := await models.structured("fast", messages, _Sorted, seconds=6):
        flow = "crisis" if guess.danger else _flow(guess.intent, found.text)
        return _route(flow, "model", found.text)
    return found


def _ruled(text: str) -> Route | None:
    command, rest = split_command(text)
    if in_danger(text):
        return _route("crisis", "rule", rest)
    if command:
        known = command in ALIASES
        return _route(command if known else "unknown", "command", rest if known else command)
    if small_talk.kind(rest):
        return _route("chat", "rule", rest)
    if flow := rules.flow_of(rest):
        return _route(flow, "rule", rest)
    if push_rule.asks_to_stop(rest):
        return _route("offer_pause", "rule", rest)
    if _UPSET.search(rest):
        return None if classify(rest)["academic"] >= _OVERRULES else _route("comfort", "rule", rest)
    flow = next((flow for flow, pattern in _TALK.items() if pattern.fullmatch(rest)), "")
    return _route(flow, "rule", rest) if flow else None


def _classified(text: str) -> tuple[Route, bool]:
    text = split_command(text)[1]
    chances = classify(text)
    intent = max(chances, key=lambda each: chances[each])
    sure = chances[intent] >= SURE
    if not sure:
        # Answering small talk as a question costs less than brushing a question off.
        leans = intent == "academic" or (intent == "other" and chances["academic"] >= 0.3)
        if (leans and is_question(text)) or _is_coursework(text, intent):
            intent, sure = "academic", True
    return _route(_flow(intent, text), "classifier", text), sure


def _is_coursework(text: str, likeliest: Intent) -> bool:
    if is_attempt(text) or wants(text) or is_vague(text):
        return True
    return likeliest in ("academic", "other") and (is_problem(text) or is_follow_up(text))


def _flow(intent: Intent, text: str) -> str:
    if intent != "planning":
        return _FLOWS[intent]
    if len(text) > _LONGEST_WISH or _WORKING.search(text):
        return "ask"
    flow = next((flow for flow, pattern in _SHOWS.items() if pattern.search(text)), "")
    if flow:
        return flow
    schoolwork = classify(_PLANNING_WORD.sub("", text))["academic"] >= SURE
    return "clarify" if _A_WISH.search(text) and not schoolwork else "ask"


def _route(flow: str, tier: Tier, text: str) -> Route:
    action = for_flow(flow)
    return Route(action.intent if action else "other", tier, flow, text)
