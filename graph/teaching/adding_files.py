"""Stores the files that a tutor sends, once the tutor has said whom they are for."""

from typing import Any, Literal

from langgraph.types import Command

from adapters.messages import escape
from graph.class_sheets import importing
from graph.class_sheets.importing import SheetState
from graph.context import uploaded
from graph.context.turn import Run, Turn
from graph.interrupts import waiting
from graph.interrupts.actions import answering
from graph.interrupts.prompt import new_prompt
from graph.state import DAY, EXPIRED, TYPED
from graph.teaching import file_audience
from graph.teaching.state import TeachingState
from graph.texts import shorten
from knowledge.class_sheets.cells import is_person
from knowledge.errors import BadFile
from knowledge.types import Audience
from memory.messaging import uploads
from memory.messaging.uploads import Upload

# How long files wait for their tutor to say what they are for.
WAIT_SECONDS = 7 * DAY
_TUTORS_ONLY = "keep_for_tutors"


async def offer_files(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "__end__"]]:
    """Files that the model offered reach students only by the tutor's own choice."""
    for_tutors = file_audience.only(state["text"]) == "tutors"
    return await take_files(runtime.context, "tutors" if for_tutors else None)


async def take_files(turn: Turn, audience: Audience | None) -> Command[Any]:
    found = await uploaded.received(turn)
    if found and not (audience and len(turn.taught) == 1):
        return await _ask(turn, found, audience)
    await _add(turn, found, turn.taught[0].id, audience)
    return Command(goto="__end__")


async def _ask(turn: Turn, found: list[Upload], audience: Audience | None) -> Command[Any]:
    """Ask what the files are for or, if that is known, which class they belong to."""
    texts, turn.incoming.keeps_uploads = turn.texts, True
    options = [(group.id, group.title or group.id) for group in turn.taught]
    imports = [] if audience else await _ways_to_import(turn, found)
    if audience:
        question = texts("which_shelf" if audience == "class" else "which_tutors")
    else:
        key = "sheet_what_is_it_for" if imports else "what_is_it_for"
        question = texts(key, names=_names(turn, found))
        options = [*map(texts.option, imports), *options, texts.option(_TUTORS_ONLY)]
    options.append(texts.option("cancel"))
    prompt = new_prompt(turn, question, options, "phrase" if imports else "", WAIT_SECONDS)
    prompt["resumes_on_expiry"] = True
    keys = [upload.key for upload in found]
    return Command(
        goto="await_shelf", update=TeachingState(prompt=prompt, uploads=keys, audience=audience)
    )


async def _ways_to_import(turn: Turn, found: list[Upload]) -> list[str]:
    """The options for files that list students. Planets and elements have names too."""
    if not turn.chat.private:
        return []
    try:
        sheet = await importing.read_all(turn, found)
    except BadFile:
        return []
    sample = sheet.rows[:20]
    if sum(bool(row.number) or is_person(row.name) for row in sample) * 4 < len(sample):
        return []
    return [key for key, kind in importing.OPTIONS.items() if kind == "list" or sheet.has_marks]


async def answer_waiting(turn: Turn, audience: Audience) -> bool:
    """Answer the latest question in this chat on what a file is for. False if there is none."""
    for stored in waiting.questions(await turn.services.database.read(waiting.shown_here, turn)):
        if _TUTORS_ONLY in dict(stored.prompt["options"]):
            value = _TUTORS_ONLY if audience == "tutors" else audience
            label = turn.texts.plain(f"audience_{audience}")
            turn.later.append(answering(turn, stored.id, value, label))
            return True
    return False


async def take_class_choice(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "import_sheet", "__end__"]]:
    turn, chosen = runtime.context, state["answer"]["value"]
    found = await turn.services.database.read(uploads.get, state["uploads"])
    words = state["answer"]["text"] if chosen == TYPED else importing.OPTIONS.get(chosen, "")
    if importing.kind_in(words)[0]:
        turn.write(uploads.discard, state["uploads"])
        update = SheetState(text=words, sheet_uploads=state["uploads"])
        return Command(goto="import_sheet", update=update)
    if chosen == TYPED and file_audience.only(words) != "tutors":
        return await _ask(turn, found, None)
    chosen = _TUTORS_ONLY if chosen == TYPED else chosen
    class_ids = [group.id for group in turn.taught]
    audience: Audience = "tutors" if chosen == _TUTORS_ONLY else state.get("audience") or "class"
    if chosen in (_TUTORS_ONLY, "class") and found and len(class_ids) > 1:
        return await _ask(turn, found, audience)
    if chosen in (_TUTORS_ONLY, "class") and class_ids:
        chosen = class_ids[0]
    if chosen in class_ids:
        await _add(turn, found, chosen, audience)
    elif chosen == EXPIRED and found:
        lists_students = any(value in importing.OPTIONS for value, _ in state["prompt"]["options"])
        await _keep_unanswered(turn, found, lists_students)
    else:
        turn.say(turn.texts("nothing_added"))
    turn.write(uploads.discard, state["uploads"])
    return Command(goto="__end__")


async def _keep_unanswered(turn: Turn, found: list[Upload], lists_students: bool) -> None:
    """Keep the files for tutors only, unless that means guessing a class or replacing a file.

    Students' marks and phone numbers are not kept unasked.
    """
    class_ids = [group.id for group in turn.taught]
    stored = await turn.services.library.documents(class_ids, class_ids)
    taken = {document.name for document in stored if document.class_id}
    is_new = taken.isdisjoint(upload.name for upload in found)
    if len(class_ids) == 1 and is_new and not lists_students:
        turn.replies.preface.append(turn.texts("files_unanswered", names=_names(turn, found)))
        await _add(turn, found, class_ids[0], "tutors")
    else:
        turn.say(turn.texts("files_dropped", names=_names(turn, found)))


def _names(turn: Turn, found: list[Upload]) -> str:
    return turn.texts.series(shorten(uploaded.upload_name(turn, each), 60) for each in found)


async def _add(turn: Turn, found: list[Upload], class_id: str, audience: Audience | None) -> None:
    """A table of people or an answer key is kept for tutors, even if it was sent for the class."""
    library, by = turn.services.library, turn.student.id
    fixed = audience if audience == "tutors" else None
    lines: list[str] = []
    for index, upload in enumerate(found, 1):
        # Photos come with no name of their own, and one must not replace another.
        name = upload.name if upload.kind == "file" else ""
        name = name or f"photo {turn.local_now:%Y-%m-%d %H%M%S}-{index}.jpg"
        await turn.replies.show_draft(turn.texts("material_reading", name=name), at_once=True)
        try:
            result = await library.add(
                upload.data, name, class_id, by, turn.language, audience=fixed
            )
        except BadFile as problem:
            lines.append(f"⚠️ {escape(problem.reason.told(turn.language))}")
            continue
        counts = counts_of(turn, result.passages, result.questions)
        outcome = "for_tutors" if result.audience == "tutors" else result.status
        lines.append(turn.texts(f"material_{outcome}", name=result.name, counts=counts))
        if result.audience == "tutors" and result.status == "replaced":
            lines.append(turn.texts("replaces_namesake"))
        if result.audience == "tutors" and not fixed:
            lines.append(turn.texts(f"kept_back_{result.holds or 'before'}"))
            lines.append(turn.texts("how_to_show", name=result.name))
        lines += [f"⚠️ {escape(problem)}" for problem in result.problems[:5]]
        if len(result.problems) > 5:
            lines.append(turn.texts("more_problems", count=len(result.problems) - 5))
    turn.say("\n".join(lines) or turn.texts("nothing_added"))


def counts_of(turn: Turn, passages: int, questions: int) -> str:
    key = "counts_with_questions" if questions else "counts"
    return turn.texts.plain(key, passages=passages, questions=questions)
