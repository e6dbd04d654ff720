"""The `route` node, where every event starts: it chooses the flow to run."""

from langgraph.types import Command

from adapters.messages import BotJoined, MemberLeft, MessageReceived, ReminderDue
from graph.care import crisis, weak_signals
from graph.commands import split_command
from graph.context import uploaded
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.homework.handing_in import own_work, receiving
from graph.intent import (
    attachments,
    check_in_rule,
    hand_in_rule,
    local,
    seeing,
    stop_request,
    unread,
)
from graph.interrupts.actions import answering
from graph.learner import link, privacy_notice
from graph.registry import BY_COMMAND, BY_NODE, NODE_BY_PURPOSE
from graph.state import TYPED, CommonState
from graph.teaching import materials
from memory.messaging import interrupts
from memory.people import roster
from schedules.parsing.notice_request import asks_for_a_notice
from schedules.study_plans import plan_store
from schedules.timers import timer_store
from schedules.timers.purposes import Purpose

MAX_MESSAGE = 8000
# The commands whose flows read an attached file themselves.
_TAKE_FILES = ("materials", "import", "exams")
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
        case MessageReceived() as message:
            if starts := await _understand(turn, message):
                first, *turn.later = starts
                if (flow := first.pop("flow")) != "crisis":
                    privacy_notice.on_first_use(turn)
                return Command(goto=flow, update=first)
    return Command(goto="__end__", update=CommonState(intent="other"))


async def _understand(turn: Turn, message: MessageReceived) -> list[CommonState]:
    """The first state of each flow that a message starts. If none, its sender is told why."""
    if turn.incoming.signal.level == "alert":
        # An essay may tell of danger, and is handed in all the same.
        work = await hand_in_rule.starts(turn, message, guesses=False)
        return [crisis.start(message.text), *work]
    if stop_request.is_stop(message):
        return [CommonState(flow="stop", text="", intent="other")]
    if unread.tell(turn, message):
        return []
    too_long, for_model = len(message.text) > MAX_MESSAGE, _is_for_model(turn, message)
    guesses = not (for_model and turn.models.takes_tools("main"))
    if work := await hand_in_rule.starts(turn, message, guesses=guesses):
        alarmed = await weak_signals.attend(turn)
        return [crisis.start(message.text), *work] if alarmed else work
    if checks_in := await check_in_rule.starts(turn, message):
        return checks_in
    if message.attachments and not message.text:
        await receiving.keep_for_a_caption(turn)
    command, rest = split_command(message.text)
    if command == "roster" and message.attachments:
        command, rest = "import", f"list {rest}"
    if message.attachments and not too_long and _is_notice_as_it_is(turn, message, for_model):
        return [CommonState(flow="notice", text=rest, intent="planning")]
    # If a file has a caption, the model reads it and decides what to do with the file.
    offered = not command and materials.is_offer(turn, message) and not (for_model and rest)
    shelves = (offered or command in _TAKE_FILES) and not (
        message.edited or message.sender.anonymous
    )
    reads = message.attachments and not (too_long or shelves)
    if reads and (danger := await _read_files(turn, for_model=for_model)):
        return [crisis.start(danger)]
    voice, read = turn.incoming.voice_text, turn.incoming.file_text or turn.incoming.unread_photos
    if voice and not read and (checks_in := await check_in_rule.starts(turn, message)):
        return checks_in
    turn.incoming.own_words = f"{rest} {voice}".strip()
    text = f"{message.text} {voice}".strip()
    # A sheet for students, such as a recording or a diagram, need have no words.
    is_sheet = command == "homework" and bool(turn.taught)
    unreadable = bool(message.attachments) and not (voice or read or is_sheet)
    if unreadable and for_model and rest:
        # Their words may say that it is their homework, which needs no reading.
        unreadable = not await turn.services.database.read(own_work.has_open, turn)
    empty = not (text or read or message.quoted)
    for_model &= not (too_long or shelves or unreadable or empty)
    if for_model and (turn.models.takes_tools("main") or not local.understands(turn)):
        # Any command but /ask stays in the text, as it tells the model what the words are for.
        words = turn.incoming.own_words if command in ("", "ask") else text
        return [CommonState(flow="converse", text=words, intent="other")]
    if await weak_signals.attend(turn):
        return [crisis.start(crisis.all_words(turn))]
    if too_long:
        turn.say(turn.texts("too_long", length=len(message.text), limit=MAX_MESSAGE))
    elif shelves:
        return [
            CommonState(flow=BY_COMMAND[command or "materials"].node, text=rest, intent="other")
        ]
    elif unreadable or empty:
        turn.say("" if unreadable else turn.texts("no_text"))
    else:
        if message.answers and read and not command:
            await _answer_with_files(turn, message)
        return await local.starts(turn)
    return []


def _is_notice_as_it_is(turn: Turn, message: MessageReceived, for_model: bool) -> bool:
    """Whether its files are only to be passed on, so that they need not be readable."""
    if not turn.taught or message.edited or message.sender.anonymous:
        return False
    command = split_command(message.text)[0]
    return command == "notice" or (
        not for_model and asks_for_a_notice(message.text, turn.local_now)
    )


async def _answer_with_files(turn: Turn, message: MessageReceived) -> None:
    """Take what was read as the answer to the prompt in whose form it was sent."""
    stored = await turn.services.database.read(interrupts.get, message.answers)
    # Only in the sender's own flow: a tutor's reply to a student is never sent unseen.
    if stored and stored.owner_id == turn.student.id and stored.prompt["accepts"]:
        words = f"{turn.incoming.own_words}\n{turn.incoming.file_text}".strip()
        turn.incoming.typed_answer = answering(turn, stored.id, TYPED, words)


async def _read_files(turn: Turn, *, for_model: bool) -> str:
    """Read the attachments and check them for care. Returns the words that raise an alert."""
    await attachments.read(turn, await uploaded.received(turn), for_model=for_model)
    for words in (turn.incoming.voice_text, turn.incoming.file_text):
        if await seeing.look_for_danger(turn, words):
            return words
    return ""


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


FLOW = Flow(nodes={"route": route})
