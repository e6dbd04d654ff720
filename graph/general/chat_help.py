"""Replies that need no materials: small talk and help."""

from graph.actions.registry import BY_COMMAND
from graph.general import small_talk
from graph.learner import fact_rules as self_reports
from graph.state import State
from graph.turn import Run, Turn
from memory.learner.session import FRESH_START


async def chat(state: State, runtime: Run) -> None:
    turn, text = runtime.context, state["text"]
    plain = "fact_noted" if self_reports.read(text) else small_talk.kind(text) or "lessons_only"
    turn.say(turn.texts(plain))


async def help(state: State, runtime: Run) -> None:
    turn = runtime.context
    parts = [turn.texts("help"), _commands(turn, for_tutors=False), turn.texts("help_examples")]
    if turn.taught:
        parts.append(f"{turn.texts('help_tutor')}\n{_commands(turn, for_tutors=True)}")
    if not turn.services.models.has("main"):
        parts.append(turn.texts("help_no_model"))
    turn.say("\n\n".join(parts))


def _commands(turn: Turn, *, for_tutors: bool) -> str:
    return "\n".join(
        f"/{action.commands[turn.language == 'zh']} – {turn.texts(f'menu_{name}')}"
        for name, action in BY_COMMAND.items()
        if (action.role == "tutors") == for_tutors and name != "help"
    )


async def new(state: State, runtime: Run) -> State:
    turn = runtime.context
    turn.say(turn.texts("fresh_start"))
    turn.intent = FRESH_START
    return {"intent": FRESH_START}


NODES = (
    chat,
    help,
    new,
)
