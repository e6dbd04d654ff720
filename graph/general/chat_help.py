"""The nodes for small talk, /help and /new."""

from graph.context.classes import guest_group
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.general import small_talk
from graph.learner import fact_rules
from graph.state import CommonState
from memory.learner import drills, kept_photos, long_term
from memory.learner.session import FRESH_START


async def chat(state: CommonState, runtime: Run) -> None:
    turn, text = runtime.context, state["text"]
    plain = "fact_noted" if fact_rules.read(text) else small_talk.kind(text) or "lessons_only"
    turn.say(turn.texts(plain))


async def help(state: CommonState, runtime: Run) -> None:
    turn = runtime.context
    parts = [turn.texts("help"), _commands(turn, for_tutors=False), turn.texts("help_examples")]
    if turn.taught:
        parts.append(f"{turn.texts('help_tutor')}\n{_commands(turn, for_tutors=True)}")
    if not turn.models.has("main"):
        parts.append(turn.texts("help_no_model"))
    if guest_group(turn.student, turn.chat):
        parts.append(turn.texts("help_guest_group", id=turn.chat.key))
    elif turn.event.kind == "joined":
        parts.append(turn.texts("tutors_write_once"))
    turn.say("\n\n".join(parts))


def _commands(turn: Turn, *, for_tutors: bool) -> str:
    chinese = turn.language == "zh"
    return "\n".join(
        f"/{item.chinese_name if chinese else item.name} – {turn.texts(f'menu_{item.name}')}"
        for item in turn.services.commands.menu()
        if item.for_tutors == for_tutors and item.name != "help"
    )


async def new(state: CommonState, runtime: Run) -> CommonState:
    turn = runtime.context
    turn.say(turn.texts("fresh_start"))
    turn.write(long_term.start_afresh, turn.event.conversation)
    turn.write(drills.drop, turn.event.conversation)
    turn.write(kept_photos.drop, turn.event.conversation)
    turn.log.intent = FRESH_START
    return {"intent": FRESH_START}


FLOW = Flow(nodes={"chat": chat, "help": help, "new": new})
