"""Takes a student's work out of their message, and finds which assignment it is for."""

from dataclasses import replace

from sqlalchemy import Connection

from adapters.messages import MessageReceived
from graph.context import background, uploaded
from graph.context.acknowledge import acknowledge
from graph.context.turn import Run, Turn
from graph.homework.handing_in import holding, numbered_answers, own_work, receipts, taking
from graph.homework.handing_in.own_work import OwnWork
from graph.homework.handing_in.state import (
    DONE,
    HOMEWORK,
    ROW_SECONDS,
    Exit,
    HandInState,
    Page,
    Waiting,
    Work,
    ask,
    asked,
    go_on_in_private,
    tell,
)
from graph.interrupts.resume import supersede
from graph.texts import shorten
from memory.messaging import inbox, uploads
from memory.messaging.uploads import Upload
from schedules.assignments import file_store

MAX_OFFERED = 8
LABEL = 28


async def hand_in(state: HandInState, runtime: Run) -> None:
    turn, read = runtime.context, runtime.context.services.database.read
    # What was read for a model is neither shown nor kept in the conversation.
    turn.replies.preface, turn.incoming.file_text, turn.incoming.photos = [], "", []
    turn.allowance.spent.uploads = 0
    if not (owned := await read(own_work.load, turn)):
        turn.say(await read(own_work.why_none, turn))
        return
    sent = await _sent(turn, state)
    named = own_work.named_in(state.get("work_title", ""), owned)
    named = own_work.likeliest(named, sent["at"]) or named
    chosen = named[0].assignment.id if len(named) == 1 else ""
    onward = HandInState(
        flow="place_work",
        sent_work=sent,
        assignment_id=state.get("assignment_id") or chosen,
        question_id=state.get("question_id", ""),
        handing_in=state.get("handing_in", False),
    )
    if not (sent["text"] or sent["pages"]):
        await point_to_private(turn)
    go_on_in_private(turn, onward)


async def point_to_private(turn: Turn) -> None:
    """Unless work of theirs is being held: their words then place it, and get a thumbs-up."""
    if turn.chat.private:
        return
    waits = await turn.services.database.read(asked, turn)
    if all(w["step"] != "which" or holding.is_empty(w["sent"]) for _, w in waits):
        turn.say(turn.texts("hand_in_see_private"))


async def place_work(state: HandInState, runtime: Run) -> Exit:
    turn, sent = runtime.context, state["sent_work"]
    read, chosen = turn.services.database.read, state["assignment_id"]
    owned = await read(own_work.load, turn)
    likely = _fitting(own_work.likeliest(owned, sent["at"]), sent)
    for stored, waiting in [] if state["question_id"] else await read(asked, turn):
        held = waiting.get("sent") if waiting["step"] == "which" else None
        if held and stored.id not in turn.staged.answered:
            sent = {**holding.joined(held, sent), "at": held["at"]}
            turn.write(supersede, turn, stored.id)
    if not chosen and len(likely) > 1:
        return _ask_which(turn, likely, sent)
    found = [each for each in owned if each.assignment.id == chosen] if chosen else likely or owned
    if not found:
        return tell(turn, turn.texts("hand_in_gone"))
    if not holding.is_empty(sent):
        if likely and not state["question_id"] and (why := holding.why_not(turn, found[-1])):
            # Their words may have matched an old title by chance.
            turn.replies.preface.append(why)
            return _ask_which(turn, likely, sent)
        return await taking.take(turn, found[-1], sent, state)
    turn.later.insert(0, HandInState(flow="show_work", assignment_id=found[-1].assignment.id))
    return DONE


async def begin_work(state: HandInState, runtime: Run) -> None:
    """Where a Hand in button leads."""
    turn = runtime.context
    sent = Work(text="", pages=await _just_before(turn), given={}, at=await arrival(turn))
    onward = HandInState(flow="place_work", sent_work=sent, question_id="", handing_in=True)
    go_on_in_private(turn, {**onward, "assignment_id": state["assignment_id"]})


async def keep_for_a_caption(turn: Turn) -> None:
    """Keep a photo or file that came with no words, as "this is my homework" may follow."""
    read, keys = turn.services.database.read, _own_keys(turn)
    if not await read(own_work.has_open, turn):
        return
    found = [each for each in await read(uploads.get, keys) if not each.problem]

    def keep(sql: Connection) -> None:
        if turn.incoming.signal.level != "alert":
            _store(sql, turn, [each for each in found if each.kind != "voice"], turn.now, "")

    turn.write(keep)


async def arrival(turn: Turn) -> float:
    return await turn.services.database.read(inbox.received_at, turn.event.key) or turn.now


async def _sent(turn: Turn, state: HandInState) -> Work:
    at, keys, question = await arrival(turn), _own_keys(turn), state.get("question_id", "")
    found = [each for each in await uploaded.received(turn) if each.key in keys]
    if len(found) < len(keys) and not turn.replies.preface:
        turn.replies.preface.append(turn.texts("hand_in_not_arrived"))
    turn.write(_store, turn, found, at, question)
    if found and turn.incoming.signal.level != "alert":
        background.start(turn, HandInState(flow="check_work", work_files=[f.key for f in found]))
    pages = [
        Page(id=each.key, kind=each.kind, name=each.name, size=len(each.data), question=question)
        for each in found
    ]
    earlier = await _just_before(turn) if state.get("handing_in") else []
    return Work(text=state["text"], pages=[*earlier, *pages], given={}, at=at)


def _own_keys(turn: Turn) -> list[str]:
    files = turn.event.attachments if isinstance(turn.event, MessageReceived) else ()
    return [each.key for each in files[: uploads.MAX_COUNT] if not each.borrowed]


def _store(sql: Connection, turn: Turn, found: list[Upload], at: float, question: str) -> None:
    for upload in found:
        named = replace(upload, name=upload.name or upload.kind)
        file_store.add(sql, named, "loose", at, person_id=turn.student.id, question=question)
    if found:
        file_store.make_room(sql, turn.student.id, holding.MAX_BYTES)


async def _just_before(turn: Turn) -> list[Page]:
    """The photos and files with no words that were their last messages here."""
    read = turn.services.database.read
    loose = await read(file_store.listed, "", "loose", turn.student.id) if turn.history else []
    pages, until = list[Page](), turn.now
    for past in reversed(turn.history):
        own = [each for each in loose if each.id.startswith(f"{past['event_key']}/")]
        if not own or past["intent"] == HOMEWORK or until - own[0].created_at > ROW_SECONDS:
            break
        pages[:0], until = map(holding.page_of, own), own[0].created_at
    return pages


def _fitting(likely: list[OwnWork], sent: Work) -> list[OwnWork]:
    """Letters by their numbers can only be for an assignment that has such questions."""
    fits = [
        each
        for each in likely
        if numbered_answers.read(sent["text"], each.assignment.questions, letters_only=True)
    ]
    return fits or likely


def _ask_which(turn: Turn, likely: list[OwnWork], sent: Work) -> Exit:
    texts = turn.texts
    options = [(f"for:{each.assignment.id}", label(turn, each)) for each in likely[:MAX_OFFERED]]
    text = texts("hand_in_which_empty")
    if not holding.is_empty(sent):
        text = texts("hand_in_which", held=receipts.described(texts, sent))
        if not turn.event.chat.private:
            acknowledge(turn, texts("hand_in_see_private"))
    return ask(turn, text, [*options, texts.option("cancel")], Waiting(step="which", sent=sent))


def label(turn: Turn, own: OwnWork) -> str:
    """Daily work often has the same title every day."""
    due = own_work.when(turn, own.assignment.due_at)[5:10]
    return f"{shorten(own.assignment.title, LABEL)} · {due}{' ✓' * own.is_handed}"
