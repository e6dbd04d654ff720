"""The first node: which flow an event starts."""

import asyncio
from typing import Any, Literal

from langgraph.types import Command

from adapters.messages import BotJoined, MemberLeft, MessageReceived, ReminderDue
from graph import notice, routing, self_reports, small_talk, sources, understanding
from graph.care import in_danger
from graph.commands import split_command
from graph.flows import desk, materials, media, stopping
from graph.maths.answers import read_answer
from graph.state import State
from graph.texts import shorten
from graph.turn import Run, Turn
from memory import roster
from schedules import plans, reminders

MAX_MESSAGE = 8000
# Flows that keep nothing for the person, and so can serve an anonymous sender or run twice.
_KEEP_NOTHING = ("ask", "help", "chat", "comfort", "crisis", "pending", "stop", "privacy")

Flow = Literal[
    "ask",
    "plan",
    "today",
    "remind",
    "reminders",
    "pending",
    "due",
    "comfort",
    "crisis",
    "chat",
    "clarify",
    "help",
    "new",
    "stop",
    "settings",
    "materials",
    "mark",
    "prepare",
    "progress",
    "overview",
    "digest",
    "amend",
    "console",
    "quiz",
    "review",
    "mistakes",
    "tutor",
    "profile",
    "link",
    "export",
    "forget",
    "privacy",
    "distil",
    "follow_up_alert",
    "plan_class",
    "show_plan",
    "pause",
    "resume",
    "nudge_card",
    "__end__",
]


async def route(state: State, runtime: Run) -> Command[Flow]:
    turn = runtime.context
    if "flow" in state:
        known: Any = state["flow"]
        return Command(goto=known)
    match turn.event:
        case ReminderDue(purpose="digest"):
            return Command(goto="digest")
        case ReminderDue(purpose="card"):
            return Command(goto="nudge_card")
        case ReminderDue(purpose="distil"):
            return Command(goto="distil")
        case ReminderDue(purpose="alert"):
            return Command(goto="follow_up_alert")
        case ReminderDue():
            return Command(goto="due")
        case BotJoined():
            return Command(goto="help")
        case MemberLeft():
            turn.write(roster.leave, turn.chat.key, turn.student.id)
            turn.write(reminders.cancel_in_chat, turn.student.id, turn.chat.key)
            turn.write(plans.stop_in_chat, turn.student.id, turn.chat.key)
        case MessageReceived(text=text) if in_danger(text):
            return Command(goto="crisis", update=State(text=text[:MAX_MESSAGE], intent="emotional"))
        case MessageReceived(text=text) if len(text) > MAX_MESSAGE:
            turn.say(turn.texts("too_long", length=len(text), limit=MAX_MESSAGE))
        case MessageReceived() as message:
            if found := await _understand(turn, message):
                if not found.crisis:
                    notice.on_first_use(turn)
                flow: Any = _node(found)
                return Command(goto=flow, update=State(text=found.text, intent=found.intent))
    return Command(goto="__end__", update=State(intent="other"))


async def _understand(turn: Turn, message: MessageReceived) -> routing.Route | None:
    """Where a message goes, or None after telling its sender why it goes nowhere."""
    if stopping.is_stop(message):
        return routing.Route("other", "command", "stop", "")
    command, rest = split_command(message.text)
    offered = command == "materials" or (not command and materials.is_offer(turn, message))
    if offered and not (message.edited or message.sender.anonymous):
        return routing.Route("other", "command", "materials", rest)
    if message.attachments:
        await media.read(turn, await media.received(turn))
        if not turn.heard and not turn.shown:
            turn.say("")
            return None
    text = f"{message.text} {turn.heard}".strip()
    for words in filter(None, [turn.heard, turn.shown]):
        if in_danger(words):
            return routing.Route("emotional", "rule", "crisis", words)
    if not text and not turn.shown and not message.quoted:
        turn.say(turn.texts("no_text"))
        return None
    ruled = routing.by_rule(text) if turn.shown else None
    if (turn.shown or not text) and not command and not (ruled and ruled.flow == "mark"):
        text = f"/ask {text}"
    whole = message.edited or message.sender.anonymous
    parts = [text] if whole else understanding.split(text)
    found, *others = await asyncio.gather(*(_route(turn, part) for part in parts))
    turn.later = [
        State(flow=_node(each), text=each.text) for each in others if each.flow != "unknown"
    ]
    if found.flow == "unknown":
        turn.say(turn.texts("unknown_command", command=shorten(found.text, 40)))
    elif message.edited and found.flow not in _KEEP_NOTHING:
        turn.say(turn.texts("edit_ignored"))
    elif message.sender.anonymous and found.flow not in (*_KEEP_NOTHING, "settings"):
        turn.say(turn.texts("anonymous"))
    else:
        return found
    return None


def _node(found: routing.Route) -> str:
    if found.flow == "plan":
        return desk.node_for(found.text)
    return "overview" if found.flow == "class" else found.flow


async def _route(turn: Turn, text: str) -> routing.Route:
    lesson = routing.Route("academic", "rule", "ask", text)
    if _goes_on(turn, text):
        ruled = routing.by_rule(text)
        # "I give up, tell me the answer" asks for the answer.
        yields = ("chat", "comfort") if understanding.wants(text) else ("chat",)
        return ruled if ruled and ruled.flow not in yields else lesson
    if self_reports.read(text) and self_reports.is_plain(text) and routing.by_rule(text) is None:
        return routing.Route("other", "rule", "chat", text)
    found = await routing.route(text, turn.services.models)
    if found.flow != "chat" or found.tier == "rule":
        return found
    # A few words can be what goes in a problem's blank, or the name of a topic.
    blank = any("___" in past["said"] for past in turn.history[-3:])
    return lesson if (blank and len(text) <= 30) or await sources.is_topic(turn, text) else found


def _goes_on(turn: Turn, text: str) -> bool:
    """Words like "why?" or "x = 4" mean nothing alone, and go on with the lesson before them."""
    before = [past["intent"] for past in turn.history[-3:] if past["intent"] != "other"][-1:]
    if before not in (["academic"], ["coaching"]):
        return False
    coached = before == ["coaching"]
    if small_talk.kind(text):
        return coached and text.isdecimal()
    leaning = (understanding.is_follow_up, understanding.wants, understanding.is_attempt)
    return any(leans(text) for leans in leaning) or (coached and read_answer(text) is not None)


NODES = (route,)
