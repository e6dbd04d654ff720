"""/materials class and /materials tutors: a tutor changes who may see a stored file."""

import re
from typing import Any

from langgraph.types import Command

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.teaching.state import TeachingState
from knowledge.errors import NeedsConfirming
from knowledge.types import Audience, Document

_WORDS: dict[Audience, str] = {
    "tutors": r"(?:for |only )*(?:tutors?|teachers?|staff)(?:[ -]only)?(?![\w.])"
    r"|(?:仅限?|只给)?(?:老师|教师)(?:可见|专用|看)?",
    "class": r"(?:for )?(?:the )?(?:class|students|everyone)(?![\w.])"
    r"|给?(?:全班|班级|学生)(?:可见|看)?",
}


def read(text: str) -> tuple[Audience | None, str]:
    """The audience that the text begins with, if any, and the rest of the text."""
    for audience, words in _WORDS.items():
        if found := re.match(rf"(?:{words})[\s:：]*", text.strip(" .。!！"), re.IGNORECASE):
            return audience, found.string[found.end() :]
    return None, text


def only(text: str) -> Audience | None:
    """The audience that the text names, if it says nothing else."""
    audience, rest = read(text)
    return None if rest else audience


async def change(turn: Turn, document: Document, audience: Audience) -> Command[Any]:
    """Hide a file at once. Ask before showing one, as students cannot unsee it."""
    texts, name = turn.texts, document.name
    if document.class_id is None:
        turn.say(texts("audience_of_shared", name=name))
    elif audience == "tutors":
        await turn.services.library.set_audience(name, document.class_id, audience, turn.student.id)
        turn.say(texts("audience_now_tutors", name=name))
    elif document.audience == "class":
        turn.say(texts("audience_now_class", name=name))
    else:
        title = next(each.title or each.id for each in turn.taught if each.id == document.class_id)
        question = texts(f"confirm_showing_{document.holds or 'file'}", name=name, title=title)
        options = [(CONFIRM, texts.plain("show_to_class")), texts.option("cancel")]
        update = TeachingState(
            prompt=new_prompt(turn, question, options),
            text=name,
            class_id=document.class_id,
            holds=document.holds,
        )
        return Command(goto="await_showing", update=update)
    return Command(goto="__end__")


async def take_showing(state: TeachingState, runtime: Run) -> None:
    turn, name, class_id = runtime.context, state["text"], state["class_id"]
    outcome = "audience_now_tutors"
    if state["answer"]["value"] == CONFIRM and turn.services.teaches(turn.student, class_id):
        warned = state["holds"] == "people"
        try:
            found = await turn.services.library.set_audience(
                name, class_id, "class", turn.student.id, confirmed=warned
            )
            outcome = "audience_now_class" if found else "no_such_material"
        except NeedsConfirming:
            outcome = "audience_file_changed"
    turn.say(turn.texts(outcome, name=name))


FLOW = Flow(
    nodes={"take_showing": take_showing},
    pauses={"await_showing": "take_showing"},
    state=TeachingState,
)
