"""/import: a tutor sends a class list or exam marks, sees what was read, and confirms."""

import re
from dataclasses import asdict, replace
from typing import Any, Literal

from langgraph.types import Command
from pydantic import TypeAdapter

from adapters.messages import MessageReceived, escape
from graph.class_sheets import review, wording
from graph.class_sheets.matching import LEAVE_OUT
from graph.class_sheets.review import Kind, Review, Wanted
from graph.context import uploaded
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.actions import answering
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.roster.which import MAX_CLASSES, named_classes
from graph.state import TYPED, CommonState, Prompt
from knowledge.class_sheets import cells
from knowledge.class_sheets.types import ClassSheet, joined
from knowledge.errors import BadFile
from memory.messaging import uploads
from memory.messaging.uploads import Upload

NAMES_SHOWN = 60
# The options that a question about a file has, if the file lists students.
OPTIONS: dict[str, Kind] = {"sheet_as_marks": "marks", "sheet_as_list": "list"}

_LEAD = r"(?:(?:import|it['’]?s|this is|these are|the|a|as) |导入|这是|作为|是)*"
_WORDS: dict[Kind, str] = {
    "marks": r"(?:exam )?(?:marks|results|scores|grades)\b|(?:考试)?(?:成绩[单表]?|分数)",
    "list": r"(?:class )?(?:list|roster|register)\b|(?:班级|学生)?(?:名单|花名册)",
}
_SHEET, _WANTED = TypeAdapter(ClassSheet), TypeAdapter(Wanted)

_Next = Command[Literal["await_sheet", "__end__"]]


class SheetState(CommonState, total=False):
    # The keys of files that have waited for their tutor to say what they are.
    sheet_uploads: list[str]
    # A `ClassSheet` and a `Wanted`, and the key of what is being asked about.
    sheet: dict[str, Any]
    sheet_wanted: dict[str, Any]
    sheet_asked: str


def kind_in(text: str) -> tuple[Kind | None, str]:
    """The kind of sheet that the text begins by naming, if any, and the rest of the text."""
    for kind, words in _WORDS.items():
        if found := re.match(rf"{_LEAD}(?:{words})[\s:：,，]*", text.strip(" .。!！"), re.I):
            return kind, found.string[found.end() :]
    return None, text.strip()


async def read_all(turn: Turn, found: list[Upload]) -> ClassSheet:
    """Raises `BadFile`."""
    read, by = turn.services.library.readers.class_sheet, turn.student.id
    return joined([await read(each.data, uploaded.upload_name(turn, each), by) for each in found])


async def import_sheet(state: SheetState, runtime: Run) -> _Next:
    turn, texts, event = runtime.context, runtime.context.texts, runtime.context.event
    kind, rest = kind_in(state["text"])
    sent = event.attachments if isinstance(event, MessageReceived) else ()
    turn.log.unlogged = True
    if not turn.taught:
        turn.say(texts("tutors_command", command="import"))
    elif not turn.chat.private:
        turn.say(texts("sheet_not_in_group" if sent else "sheet_how"))
    elif keys := state.get("sheet_uploads"):
        return await _begin(turn, await turn.services.database.read(uploads.get, keys), kind, rest)
    elif sent:
        # A model is shown only the start of a long file, but all of it is imported.
        names = [escape(each.name) for each in sent if each.name]
        told = turn.replies.preface
        told[:] = [line for line in told if not any(name in line for name in names)]
        return await _begin(turn, await uploaded.received(turn), kind, rest)
    elif not await _answer_waiting(turn, kind, rest):
        turn.say(texts("sheet_how"))
    return Command(goto="__end__")


async def _answer_waiting(turn: Turn, kind: Kind | None, rest: str) -> bool:
    """Answer the latest question in this chat on what a sheet is for. False if there is none."""
    for stored in waiting.questions(await turn.services.database.read(waiting.shown_here, turn)):
        offered = [OPTIONS[value] for value, _ in stored.prompt["options"] if value in OPTIONS]
        if offered:
            turn.later.append(answering(turn, stored.id, TYPED, f"{kind or offered[0]} {rest}"))
            return True
    return False


async def _begin(turn: Turn, found: list[Upload], kind: Kind | None, words: str) -> _Next:
    """`words` name the class, or else the exam."""
    if not found:
        turn.say(turn.texts("nothing_added"))
        return Command(goto="__end__")
    try:
        sheet = await read_all(turn, found)
    except BadFile as problem:
        return _refused(turn, problem)
    kind = kind or ("marks" if sheet.has_marks else "list")
    is_class = words and (kind == "list" or cells.CLASS.fullmatch(words))
    named = named_classes(turn.taught, words) if is_class else []
    wanted = Wanted(kind, named[0].id) if len(named) == 1 else Wanted(kind, exam=words)
    return await _go_on(turn, sheet, wanted)


async def take_answer(state: SheetState, runtime: Run) -> _Next:
    turn, value, asked = runtime.context, state["answer"]["value"], state["sheet_asked"]
    sheet, wanted = (
        _SHEET.validate_python(state["sheet"]),
        _WANTED.validate_python(state["sheet_wanted"]),
    )
    turn.log.unlogged = True
    if value == "cancel" or not turn.taught:
        turn.say(turn.texts("not_confirmed"))
        return Command(goto="__end__")
    if value == "sheet_rename":
        options = [turn.texts.option("cancel")]
        return _pause(
            new_prompt(turn, turn.texts("sheet_new_name"), options, "text"), sheet, wanted
        )
    if value == TYPED:
        wanted = replace(wanted, exam=state["answer"]["text"])
    elif value == "sheet_list_instead":
        wanted = replace(wanted, kind="list", keep_others=True, then_marks=True)
    elif value == "sheet_keep_others":
        wanted = replace(wanted, keep_others=True)
    elif asked and value != "sheet_leave_out_rest":
        wanted = replace(wanted, answers={**wanted.answers, asked: value})
    confirmed = state["prompt"]["text"] if value == CONFIRM else ""
    return await _go_on(turn, sheet, wanted, confirmed, skip=value == "sheet_leave_out_rest")


async def _go_on(
    turn: Turn, sheet: ClassSheet, wanted: Wanted, confirmed: str = "", *, skip: bool = False
) -> _Next:
    """Ask the next question, show the preview, or save if that is still as it was `confirmed`."""
    services, texts = turn.services, turn.texts
    try:
        found = await services.database.read(
            review.review, sheet, wanted, turn.taught, services.tutors
        )
    except BadFile as problem:
        return _refused(turn, problem)
    if found.unanswered:
        asked = found.unanswered[0]
        alike = [each.key for each in found.unanswered if type(each) is type(asked)]
        if skip:
            answers = {**wanted.answers, **dict.fromkeys(alike, LEAVE_OUT)}
            return await _go_on(turn, sheet, replace(wanted, answers=answers))
        *choices, none = wording.options(texts, asked, turn.taught).items()
        options = [*choices[:MAX_CLASSES], none]
        options += [texts.option("sheet_leave_out_rest")] * (len(alike) > 1)
        question = escape(wording.question(texts, asked))
        prompt = new_prompt(turn, question, [*options, texts.option("cancel")])
        return _pause(prompt, sheet, wanted, asked.key)
    prompt = _preview(turn, found)
    if prompt["text"] != confirmed:
        turn.replies.preface += [texts("sheet_changed")] * bool(confirmed)
        return _pause(prompt, sheet, wanted)
    turn.write(review.save, found, services.tutors, turn.now)
    turn.say("\n".join(map(escape, wording.saved(texts, found))))
    if wanted.then_marks:
        # The marks are matched to the new list, so they wait until that is stored.
        wanted = replace(wanted, kind="marks", then_marks=False)
        options = [texts.option("sheet_go_on"), texts.option("cancel")]
        return _pause(new_prompt(turn, texts("sheet_now_marks"), options), sheet, wanted)
    return Command(goto="__end__")


def _preview(turn: Turn, found: Review) -> Prompt:
    texts, marks = turn.texts, found.wanted.kind == "marks"
    parts = [
        "\n".join([f"**{escape(heading)}**", *map(escape, lines)])
        for heading, lines in wording.sections(texts, found, NAMES_SHOWN)
    ]
    closing = f"sheet_confirm_{found.wanted.kind}" if found.stores_anything else "sheet_nothing"
    offered = {
        "sheet_rename": marks and found.stores_anything,
        "sheet_list_instead": any(exam.unmatched for exam in found.exams),
        "sheet_keep_others": any(each.outcome.dropped for each in found.lists),
        "cancel": True,
    }
    options = [(CONFIRM, texts.plain("confirm_action"))] * found.stores_anything
    options += [texts.option(key) for key, is_offered in offered.items() if is_offered]
    return new_prompt(turn, "\n\n".join([*parts, texts(closing)]), options)


def _pause(prompt: Prompt, sheet: ClassSheet, wanted: Wanted, asked: str = "") -> _Next:
    plain = _SHEET.dump_python(sheet, mode="json")
    update = SheetState(prompt=prompt, sheet=plain, sheet_wanted=asdict(wanted), sheet_asked=asked)
    return Command(goto="await_sheet", update=update)


def _refused(turn: Turn, problem: BadFile) -> _Next:
    turn.say(f"⚠️ {escape(problem.reason.told(turn.language))}")
    return Command(goto="__end__")


FLOW = Flow(
    nodes={"import_sheet": import_sheet, "take_sheet_answer": take_answer},
    pauses={"await_sheet": "take_sheet_answer"},
    state=SheetState,
    secret=True,
)
