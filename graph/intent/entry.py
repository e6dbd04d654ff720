"""The `route` node, where every event starts: it chooses the flow to run."""

from langgraph.types import Command

from adapters.messages import BotJoined, MemberLeft, MessageReceived, ReminderDue
from graph.care.signs import has_explicit_cue
from graph.commands import split_command
from graph.context import uploaded
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.intent import attachments, local, stop_request
from graph.intent.danger import in_danger
from graph.learner import link, privacy_notice
from graph.registry import BY_COMMAND, BY_NODE, NODE_BY_PURPOSE
from graph.state import CommonState
from graph.teaching import materials
from memory.people import roster
from schedules.study_plans import plan_store
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose

MAX_MESSAGE = 8000
EXITS = (*BY_NODE, *dict.fromkeys(NODE_BY_PURPOSE.values()), "converse", "__end__")


async def route(state: CommonState, runtime: Run) -> Command[str]:
    turn = runtime.context
    if "flow" in state:
        return Command(goto=state["flow"])
    match turn.event:
        case ReminderDue(purpose=purpose):
            return Command(goto=NODE_BY_PURPOSE.get(purpose, NODE_BY_PURPOSE[Purpose.REGULAR]))
        case BotJoined():
            return Command(goto="help")
        case MemberLeft():
            turn.write(roster.leave, turn.chat.key, turn.student.id)
            turn.write(timer_store.cancel_in_chat, turn.student.id, turn.chat.key)
            turn.write(plan_store.stop_in_chat, turn.student.id, turn.chat.key)
        case MessageReceived(text=text) as message if _is_crisis(turn, message, text):
            return Command(
                goto="crisis", update=CommonState(text=text[:MAX_MESSAGE], intent="emotional")
            )
        case MessageReceived(text=text) if len(text) > MAX_MESSAGE:
            turn.say(turn.texts("too_long", length=len(text), limit=MAX_MESSAGE))
        case MessageReceived() as message:
            if starts := await _understand(turn, message):
                first, *turn.later = starts
                if (flow := first.pop("flow")) != "crisis":
                    privacy_notice.on_first_use(turn)
                return Command(goto=flow, update=first)
    return Command(goto="__end__", update=CommonState(intent="other"))


async def _understand(turn: Turn, message: MessageReceived) -> list[CommonState]:
    """The first state of each flow that a message starts. If none, its sender is told why."""
    if stop_request.is_stop(message):
        return [CommonState(flow="stop", text="", intent="other")]
    command, rest = split_command(message.text)
    for_model = _is_for_model(turn, message)
    # If a file has a caption, the model reads it and decides what to do with the file.
    offered = not command and materials.is_offer(turn, message) and not (for_model and rest)
    if (offered or command == "materials") and not (message.edited or message.sender.anonymous):
        return [CommonState(flow="materials", text=rest, intent="other")]
    if message.attachments:
        await attachments.read(turn, await uploaded.received(turn))
        if not turn.incoming.voice_text and not turn.incoming.file_text:
            turn.say("")
            return []
    turn.incoming.own_words = f"{rest} {turn.incoming.voice_text}".strip()
    for words in filter(None, [turn.incoming.voice_text, turn.incoming.file_text]):
        if _is_crisis(turn, message, words):
            return [CommonState(flow="crisis", text=words, intent="emotional")]
    text = f"{message.text} {turn.incoming.voice_text}".strip()
    if not text and not turn.incoming.file_text and not message.quoted:
        turn.say(turn.texts("no_text"))
        return []
    if for_model and (turn.models.takes_tools("main") or not local.understands(turn)):
        # Any command but /ask stays in the text, as it tells the model what the words are for.
        words = turn.incoming.own_words if command in ("", "ask") else text
        return [CommonState(flow="converse", text=words, intent="other")]
    return await local.starts(turn)


def _is_for_model(turn: Turn, message: MessageReceived) -> bool:
    """The model reads everything but link codes and commands that code can parse in full."""
    if not turn.models.has("main") or turn.allowance.is_out_of_requests:
        return False
    command, rest = split_command(message.text)
    if not command:
        return not link.is_code(rest)
    if command == "ask":
        return bool(rest or message.quoted or message.attachments)
    action = BY_COMMAND.get(command)
    return bool(action and rest and action.reads and not action.reads(turn, rest))


def _is_crisis(turn: Turn, message: MessageReceived, words: str) -> bool:
    """An explicit sign of danger always counts. A weaker one counts if no model will read it."""
    if not in_danger(words):
        return False
    read = len(message.text) <= MAX_MESSAGE and _is_for_model(turn, message)
    return not read or has_explicit_cue(words)


FLOW = Flow(nodes={"route": route})
