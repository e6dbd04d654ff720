"""Which flows a message starts when no model leads: by its command, or by the local rules."""

import asyncio

from adapters.messages import MessageReceived
from graph.actions import rights
from graph.actions.registry import for_flow
from graph.care import in_danger
from graph.commands import split_command
from graph.general import small_talk
from graph.intent import router as routing
from graph.learner import fact_rules as self_reports
from graph.maths.answers import read_answer
from graph.plans.subcommands import node_for
from graph.retrieval import sources
from graph.state import State
from graph.texts import shorten
from graph.turn import Turn
from graph.tutoring import message_kind as understanding

# What the rules do with a message that is only talk.
_TALK = ("ask", "chat", "comfort", "clarify", "crisis")


async def starts(turn: Turn) -> list[State]:
    """Each has its node in "flow". There are none if the sender has been told why."""
    message = turn.event
    assert isinstance(message, MessageReceived)
    for words in filter(in_danger, [turn.heard, turn.shown]):
        return [State(flow="crisis", text=words, intent="emotional")]
    if turn.typed_answer:
        return [{**turn.typed_answer, "intent": "other"}]
    text = _words(turn, message)
    whole = message.edited or message.sender.anonymous
    parts = [text] if whole else understanding.split(text)
    first, *others = await asyncio.gather(*(_route(turn, part) for part in parts))
    if (action := for_flow(first.flow)) is None:
        turn.say(turn.texts("unknown_command", command=shorten(first.text, 40)))
    elif barred := rights.barred_by_message(action, turn):
        turn.say(barred)
    else:
        return [_start(each) for each in (first, *others) if for_flow(each.flow)]
    return []


def understands(turn: Turn) -> bool:
    """Whether the rules can act on the whole message, for a model that has no tools to act with."""
    message = turn.event
    assert isinstance(message, MessageReceived)
    text = _words(turn, message)
    if turn.typed_answer or any(map(_is_action, understanding.split(text))):
        return True
    # An exercise is coached by its ladder, which needs no tools.
    words = f"{split_command(text)[1]}\n\n{turn.shown}".strip()
    coached = bool(turn.history) and turn.history[-1]["intent"] == "coaching"
    if coached and (understanding.wants(words) or understanding.is_attempt(words)):
        return True
    return turn.policy != "direct" and understanding.is_problem(words)


def _is_action(text: str) -> bool:
    found = routing.locally(text)[0]
    return found.tier != "classifier" and found.flow not in _TALK


def _words(turn: Turn, message: MessageReceived) -> str:
    text = f"{message.text} {turn.heard}".strip()
    ruled = routing.by_rule(text) if turn.shown else None
    marking = ruled is not None and ruled.flow == "mark"
    asks = (turn.shown or not text) and not split_command(text)[0] and not marking
    return f"/ask {text}" if asks else text


def _start(found: routing.Route) -> State:
    action = for_flow(found.flow)
    assert action is not None
    node = node_for(found.text) if action.node == "plan" else action.node
    return State(flow=node, text=found.text, intent=found.intent)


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
