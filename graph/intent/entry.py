"""The first node: which flow an event starts."""

from langgraph.types import Command

from adapters.messages import BotJoined, MemberLeft, MessageReceived, ReminderDue
from graph.actions.registry import BY_COMMAND, BY_NODE
from graph.care import has_explicit_cue, in_danger
from graph.commands import split_command
from graph.general import stop as stopping
from graph.intent import attachments as media
from graph.intent import local
from graph.learner import link as linking
from graph.learner import privacy_notice as notice
from graph.state import State
from graph.teaching import materials
from graph.turn import Run, Turn
from memory.people import roster
from schedules.study_plans import plan_store as plans
from schedules.timers import timer_store as reminders

MAX_MESSAGE = 8000
# The node for each purpose of a timer. Any other is a reminder or a push.
_TIMERS = {"digest": "digest", "card": "nudge_card", "distil": "distil", "alert": "follow_up_alert"}
EXITS = (*BY_NODE, *_TIMERS.values(), "due", "converse", "__end__")
# The name of a node.
Flow = str


async def route(state: State, runtime: Run) -> Command[Flow]:
    turn = runtime.context
    if "flow" in state:
        return Command(goto=state["flow"])
    match turn.event:
        case ReminderDue(purpose=purpose):
            return Command(goto=_TIMERS.get(purpose, "due"))
        case BotJoined():
            return Command(goto="help")
        case MemberLeft():
            turn.write(roster.leave, turn.chat.key, turn.student.id)
            turn.write(reminders.cancel_in_chat, turn.student.id, turn.chat.key)
            turn.write(plans.stop_in_chat, turn.student.id, turn.chat.key)
        case MessageReceived(text=text) as message if _is_crisis(turn, message, text):
            return Command(goto="crisis", update=State(text=text[:MAX_MESSAGE], intent="emotional"))
        case MessageReceived(text=text) if len(text) > MAX_MESSAGE:
            turn.say(turn.texts("too_long", length=len(text), limit=MAX_MESSAGE))
        case MessageReceived() as message:
            if starts := await _understand(turn, message):
                first, *turn.later = starts
                if (flow := first.pop("flow")) != "crisis":
                    notice.on_first_use(turn)
                return Command(goto=flow, update=first)
    return Command(goto="__end__", update=State(intent="other"))


async def _understand(turn: Turn, message: MessageReceived) -> list[State]:
    """Where a message goes, or nowhere after telling its sender why."""
    if stopping.is_stop(message):
        return [State(flow="stop", text="", intent="other")]
    command, rest = split_command(message.text)
    for_model = _is_for_model(turn, message)
    # What a caption wants done with a file is for the model to read.
    offered = not command and materials.is_offer(turn, message) and not (for_model and rest)
    if (offered or command == "materials") and not (message.edited or message.sender.anonymous):
        return [State(flow="materials", text=rest, intent="other")]
    if message.attachments:
        await media.read(turn, await media.received(turn))
        if not turn.heard and not turn.shown:
            turn.say("")
            return []
    turn.own_words = f"{rest} {turn.heard}".strip()
    for words in filter(None, [turn.heard, turn.shown]):
        if _is_crisis(turn, message, words):
            return [State(flow="crisis", text=words, intent="emotional")]
    text = f"{message.text} {turn.heard}".strip()
    if not text and not turn.shown and not message.quoted:
        turn.say(turn.texts("no_text"))
        return []
    if for_model and (turn.services.models.takes_tools("main") or not local.understands(turn)):
        # The model is shown any other command, which says what the words after it are for.
        words = turn.own_words if command in ("", "ask") else text
        return [State(flow="converse", text=words, intent="other")]
    return await local.starts(turn)


def _is_for_model(turn: Turn, message: MessageReceived) -> bool:
    """Anything but a command whose every word is accounted for, and the code of a link."""
    if not turn.services.models.has("main") or turn.is_out_of_requests:
        return False
    command, rest = split_command(message.text)
    if not command:
        return not linking.is_code(rest)
    if command == "ask":
        return bool(rest or message.quoted or message.attachments)
    action = BY_COMMAND.get(command)
    return bool(action and rest and action.reads and not action.reads(turn, rest))


def _is_crisis(turn: Turn, message: MessageReceived, words: str) -> bool:
    """A weaker sign is left to the model, where one will read the message in its context."""
    if not in_danger(words):
        return False
    read = len(message.text) <= MAX_MESSAGE and _is_for_model(turn, message)
    return not read or has_explicit_cue(words)


NODES = (route,)
