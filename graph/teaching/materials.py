"""/materials: a tutor lists, adds and removes a class's files, and says whom each is for."""

import re
from pathlib import PurePosixPath
from typing import Any, Literal

from langgraph.types import Command

from adapters.messages import MessageReceived, escape
from graph.commands import split_command
from graph.context import uploaded
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts import waiting
from graph.interrupts.actions import answering
from graph.interrupts.prompt import new_prompt
from graph.retrieval.audience import tutors_of
from graph.state import DAY, EXPIRED
from graph.teaching import file_audience
from graph.teaching.state import TeachingState
from graph.texts import Markdown, shorten
from knowledge.errors import BadFile
from knowledge.types import Audience, Document
from memory.messaging import uploads
from memory.messaging.interrupts import StoredPrompt
from memory.messaging.uploads import Upload

PAGE = 30
# How long files wait for their tutor to say what they are for.
WAIT_SECONDS = 7 * DAY
_TUTORS_ONLY = "tutors_only"
_REMOVE = re.compile(r"(?:remove|delete|删除|移除)\s*(.*)", re.I | re.S)
_OFFERS = re.compile(
    r"\b(?:add|upload)\b|\bmaterials?\W*$|添加|上传|加入|加到|资料\W*$|^\W*$", re.I
)


def is_offer(turn: Turn, message: MessageReceived) -> bool:
    """Whether a tutor is handing in files, not asking about them."""
    files = message.attachments and all(each.kind == "file" for each in message.attachments)
    offers = _OFFERS.search(message.text) or _audience_in(message.text)
    return bool(files and turn.taught and offers)


async def materials(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "await_removal", "await_showing", "__end__"]]:
    turn, text = runtime.context, state["text"]
    if not turn.taught:
        turn.say(turn.texts("tutors_command", command="materials"))
        return Command(goto="__end__")
    if isinstance(turn.event, MessageReceived) and turn.event.attachments:
        bare_command = split_command(turn.event.text)[0] and not text
        return await _take_files(turn, "class" if bare_command else _audience_in(text))
    audience, name = file_audience.read(text)
    if audience and not name and await _answer_waiting(turn, audience):
        return Command(goto="__end__")
    class_ids = [group.id for group in turn.taught]
    documents = await turn.services.library.documents(class_ids, tutors_of(turn))
    # Files for tutors come last, so that a file has one number in the group and in private.
    documents.sort(key=lambda document: (document.audience, document.class_id is None))
    removal = _REMOVE.fullmatch(text)
    if not removal and not (audience and name):
        page = int(text) if re.fullmatch("[1-9][0-9]{0,3}", text) else 1
        turn.say(_listing(turn, documents, page))
        return Command(goto="__end__")
    name = removal[1] if removal else name
    named = _named(documents, name)
    if len(named) > 1:
        turn.say(turn.texts("several_materials", name=shorten(name, 60)))
    elif not named:
        turn.say(turn.texts("no_such_material", name=shorten(name, 60)))
    elif audience:
        return await file_audience.change(turn, named[0], audience)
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


def _audience_in(text: str) -> Audience | None:
    """The audience that the text names, if it says nothing else."""
    audience, rest = file_audience.read(text)
    return None if rest else audience


def _named(documents: list[Document], name: str) -> list[Document]:
    """By number or name, or else by the name without its ending. A class's own come first."""
    wanted = name.casefold()
    named = [
        document
        for number, document in enumerate(documents, 1)
        if wanted in (str(number), document.name.casefold())
    ] or [each for each in documents if wanted == PurePosixPath(each.name).stem.casefold()]
    return [document for document in named if document.class_id] or named[:1]


async def offer_files(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "__end__"]]:
    """Files that the model offered reach students only by the tutor's own choice."""
    for_tutors = _audience_in(state["text"]) == "tutors"
    return await _take_files(runtime.context, "tutors" if for_tutors else None)


async def _take_files(turn: Turn, audience: Audience | None) -> Command[Any]:
    found = await uploaded.received(turn)
    if found and not (audience and len(turn.taught) == 1):
        return _ask(turn, found, audience)
    await _add(turn, found, turn.taught[0].id, audience)
    return Command(goto="__end__")


def _ask(turn: Turn, found: list[Upload], audience: Audience | None) -> Command[Any]:
    """Ask what the files are for or, if that is known, which class they belong to."""
    texts, turn.incoming.keeps_uploads = turn.texts, True
    options = [(group.id, group.title or group.id) for group in turn.taught]
    if audience:
        question = texts("which_shelf" if audience == "class" else "which_tutors")
    else:
        question = texts("what_is_it_for", names=_names(turn, found))
        options.append(texts.option(_TUTORS_ONLY))
    prompt = new_prompt(turn, question, [*options, texts.option("cancel")], "", WAIT_SECONDS)
    prompt["resumes_on_expiry"] = True
    keys = [upload.key for upload in found]
    return Command(
        goto="await_shelf", update=TeachingState(prompt=prompt, uploads=keys, audience=audience)
    )


async def files_waiting(turn: Turn) -> list[StoredPrompt]:
    """The open prompts in this chat that ask the sender what a file is for."""
    shown = waiting.questions(await turn.services.database.read(waiting.shown_here, turn))
    return [stored for stored in shown if _TUTORS_ONLY in dict(stored.prompt["options"])]


async def _answer_waiting(turn: Turn, audience: Audience) -> bool:
    """Give the latest waiting file its audience. False if no file waits."""
    prompts = (await files_waiting(turn))[:1]
    for stored in prompts:
        value = _TUTORS_ONLY if audience == "tutors" else audience
        turn.later.append(
            answering(turn, stored.id, value, turn.texts.plain(f"audience_{audience}"))
        )
    return bool(prompts)


async def take_class_choice(
    state: TeachingState, runtime: Run
) -> Command[Literal["await_shelf", "__end__"]]:
    turn, chosen = runtime.context, state["answer"]["value"]
    found = await turn.services.database.read(uploads.get, state["uploads"])
    class_ids = [group.id for group in turn.taught]
    audience: Audience = "tutors" if chosen == _TUTORS_ONLY else state.get("audience") or "class"
    if chosen in (_TUTORS_ONLY, "class") and found and len(class_ids) > 1:
        return _ask(turn, found, audience)
    if chosen in (_TUTORS_ONLY, "class") and class_ids:
        chosen = class_ids[0]
    if chosen in class_ids:
        await _add(turn, found, chosen, audience)
    elif chosen == EXPIRED and found:
        await _keep_unanswered(turn, found)
    else:
        turn.say(turn.texts("nothing_added"))
    turn.write(uploads.discard, state["uploads"])
    return Command(goto="__end__")


async def _keep_unanswered(turn: Turn, found: list[Upload]) -> None:
    """Keep the files for tutors only, unless that means guessing a class or replacing a file."""
    class_ids = [group.id for group in turn.taught]
    stored = await turn.services.library.documents(class_ids, class_ids)
    taken = {document.name for document in stored if document.class_id}
    if len(class_ids) == 1 and taken.isdisjoint(upload.name for upload in found):
        turn.replies.preface.append(turn.texts("files_unanswered", names=_names(turn, found)))
        await _add(turn, found, class_ids[0], "tutors")
    else:
        turn.say(turn.texts("files_dropped", names=_names(turn, found)))


def _names(turn: Turn, found: list[Upload]) -> str:
    return turn.texts.series(shorten(uploaded.upload_name(turn, each), 60) for each in found)


async def take_removal(state: TeachingState, runtime: Run) -> None:
    turn, name, class_id = runtime.context, state["text"], state["class_id"]
    if state["answer"]["value"] == "remove" and turn.services.teaches(turn.student, class_id):
        await turn.services.library.remove(name, class_id, turn.student.id)
        turn.say(turn.texts("material_removed", name=name))
    else:
        turn.say(turn.texts("material_kept", name=name))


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
        counts = _counts(turn, result.passages, result.questions)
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


def _listing(turn: Turn, documents: list[Document], page: int) -> str:
    if not documents:
        hidden = "" if turn.chat.private else turn.texts("materials_hidden")
        return f"{turn.texts('materials_none')} {hidden}".strip()
    start = min(page - 1, (len(documents) - 1) // PAGE) * PAGE
    lines = [
        f"{number}\\. {_line(turn, document)}"
        for number, document in enumerate(documents[start : start + PAGE], start + 1)
    ]
    if (left := len(documents) - start - PAGE) > 0:
        lines.append(turn.texts("materials_more", count=left, page=start // PAGE + 2))
    parts = [turn.texts("materials_title"), "\n".join(lines), turn.texts("materials_how")]
    parts.append(turn.texts("materials_how_audience" if turn.chat.private else "materials_hidden"))
    if turn.services.library.keywords_only:
        parts.append(turn.texts("keywords_only"))
    return "\n\n".join(parts)


def _line(turn: Turn, document: Document) -> Markdown:
    counts = _counts(turn, document.passages, document.questions)
    owners = [group.title for group in turn.taught if group.id == document.class_id]
    owner = owners[0] if owners else turn.texts.plain("shared_library")
    if document.audience == "tutors":
        state = "audience_undecided" if document.undecided else "audience_tutors"
        owner += f" · 🔒 {turn.texts.plain(state)}"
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
