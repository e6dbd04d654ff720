"""/materials: a tutor lists, adds and removes a class's files."""

import re
from typing import Any, Literal

from langgraph.types import Command

from adapters.messages import MessageReceived, escape
from graph.context import uploaded
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.teaching.state import TeachingState
from graph.texts import Markdown, shorten
from knowledge.errors import BadFile
from knowledge.types import Audience, Document
from memory.messaging import uploads
from memory.messaging.uploads import Upload

PAGE = 30
_REMOVE = re.compile(r"(?:remove|delete|删除|移除)\s*(.*)", re.I | re.S)
_OFFERS = re.compile(
    r"\b(?:add|upload)\b|\bmaterials?\W*$|添加|上传|加入|加到|资料\W*$|^\W*$", re.I
)


def is_offer(turn: Turn, message: MessageReceived) -> bool:
    """Whether a tutor is handing in files for the class, not asking about them."""
    files = message.attachments and all(each.kind == "file" for each in message.attachments)
    return bool(files and turn.taught and _OFFERS.search(message.text))


async def materials(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "await_removal", "__end__"]]:
    turn = runtime.context
    taught = turn.taught
    if not taught:
        turn.say(turn.texts("tutors_command", command="materials"))
        return Command(goto="__end__")
    if isinstance(turn.event, MessageReceived) and turn.event.attachments:
        found = await uploaded.received(turn)
        if found and len(taught) > 1:
            asking = _ask_which_class(turn, found)
            return Command(
                goto=asking.goto, update={**(asking.update or {}), "text": state["text"]}
            )
        await _add(turn, found, taught[0].id, "tutors" if state["text"] == "tutors" else None)
        return Command(goto="__end__")
    documents = await turn.services.library.documents([group.id for group in taught])
    documents.sort(key=lambda document: document.class_id is None)
    removal = _REMOVE.fullmatch(state["text"])
    if not removal:
        page = int(state["text"]) if re.fullmatch("[1-9][0-9]{0,3}", state["text"]) else 1
        turn.say(_listing(turn, documents, page))
        return Command(goto="__end__")
    named = [
        document
        for number, document in enumerate(documents, 1)
        if removal[1].casefold() in (str(number), document.name.casefold())
    ]
    if not named:
        turn.say(turn.texts("no_such_material", name=shorten(removal[1], 60)))
    elif named[0].class_id is None:
        turn.say(turn.texts("material_is_shared", name=named[0].name))
    else:
        question = turn.texts("confirm_removal", line=_line(turn, named[0]))
        prompt = new_prompt(
            turn, question, [turn.texts.option("remove"), turn.texts.option("cancel")]
        )
        update = TeachingState(prompt=prompt, text=named[0].name, class_id=named[0].class_id)
        return Command(goto="await_removal", update=update)
    return Command(goto="__end__")


async def offer_files(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "__end__"]]:
    """Ask the tutor before adding files that the model offered, as every student can read them."""
    turn = runtime.context
    if found := await uploaded.received(turn):
        return _ask_which_class(turn, found)
    turn.say(turn.texts("nothing_added"))
    return Command(goto="__end__")


def _ask_which_class(turn: Turn, found: list[Upload]) -> Command[Any]:
    turn.incoming.keeps_uploads = True
    options = [(group.id, group.title or group.id) for group in turn.taught]
    prompt = new_prompt(turn, turn.texts("which_shelf"), [*options, turn.texts.option("cancel")])
    prompt["resumes_on_expiry"] = True
    keys = [upload.key for upload in found]
    return Command(goto="await_shelf", update=TeachingState(prompt=prompt, uploads=keys))


async def take_class_choice(state: TeachingState, runtime: Run) -> None:
    turn, class_id = runtime.context, state["answer"]["value"]
    if any(group.id == class_id for group in turn.taught):
        found = await turn.services.database.read(uploads.get, state["uploads"])
        await _add(turn, found, class_id, "tutors" if state["text"] == "tutors" else None)
    else:
        turn.say(turn.texts("nothing_added"))
    turn.write(uploads.discard, state["uploads"])


async def take_removal(state: TeachingState, runtime: Run) -> None:
    turn, name, class_id = runtime.context, state["text"], state["class_id"]
    if state["answer"]["value"] == "remove" and turn.services.teaches(turn.student, class_id):
        await turn.services.library.remove(name, class_id, turn.student.id)
        turn.say(turn.texts("material_removed", name=name))
    else:
        turn.say(turn.texts("material_kept", name=name))


async def _add(
    turn: Turn, found: list[Upload], class_id: str, audience: Audience | None = None
) -> None:
    lines: list[str] = []
    for index, upload in enumerate(found, 1):
        # Photos come with no name of their own, and one must not replace another.
        name = upload.name if upload.kind == "file" else ""
        name = name or f"photo {turn.local_now:%Y-%m-%d %H%M%S}-{index}.jpg"
        await turn.replies.show_draft(turn.texts("material_reading", name=name), at_once=True)
        try:
            result = await turn.services.library.add(
                upload.data, name, class_id, turn.student.id, turn.language, audience=audience
            )
        except BadFile as problem:
            lines.append(f"⚠️ {escape(problem.reason.told(turn.language))}")
            continue
        counts = _counts(turn, result.passages, result.questions)
        outcome = "for_tutors" if result.audience == "tutors" else result.status
        lines.append(turn.texts(f"material_{outcome}", name=result.name, counts=counts))
        lines += [f"⚠️ {escape(problem)}" for problem in result.problems[:5]]
        if len(result.problems) > 5:
            lines.append(turn.texts("more_problems", count=len(result.problems) - 5))
    turn.say("\n".join(lines))


def _listing(turn: Turn, documents: list[Document], page: int) -> str:
    if not documents:
        return turn.texts("materials_none")
    start = min(page - 1, (len(documents) - 1) // PAGE) * PAGE
    lines = [
        f"{number}\\. {_line(turn, document)}"
        for number, document in enumerate(documents[start : start + PAGE], start + 1)
    ]
    if (left := len(documents) - start - PAGE) > 0:
        lines.append(turn.texts("materials_more", count=left, page=start // PAGE + 2))
    parts = [turn.texts("materials_title"), "\n".join(lines), turn.texts("materials_how")]
    if turn.services.library.keywords_only:
        parts.append(turn.texts("keywords_only"))
    return "\n\n".join(parts)


def _line(turn: Turn, document: Document) -> Markdown:
    counts = _counts(turn, document.passages, document.questions)
    owners = [group.title for group in turn.taught if group.id == document.class_id]
    owner = owners[0] if owners else turn.texts.plain("shared_library")
    return turn.texts("material_line", name=document.name, counts=counts, owner=owner)


def _counts(turn: Turn, passages: int, questions: int) -> str:
    key = "counts_with_questions" if questions else "counts"
    return turn.texts.plain(key, passages=passages, questions=questions)


FLOW = Flow(
    nodes={
        "materials": materials,
        "offer_files": offer_files,
        "take_shelf": take_class_choice,
        "take_removal": take_removal,
    },
    pauses={"await_shelf": "take_shelf", "await_removal": "take_removal"},
    state=TeachingState,
)
