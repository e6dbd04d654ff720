"""/notices: those that wait, to change or cancel, and who has not acknowledged those that went."""

from collections.abc import Sequence
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection

from graph.actions.arguments import tag
from graph.context.turn import Run, Turn
from graph.context.visibility import may_show
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.notices import receipts, wording
from graph.notices.state import NoticeState
from graph.roster import which
from graph.texts import Texts, moment, shorten
from memory.people.roster import Class
from schedules.notices import notice_store, timing
from schedules.notices.types import Draft, Notice, new_draft

PAGE = 6
# The posted notices that are listed, and that are searched for some words.
RECENT, SEARCHED = 3, 120
# A stray number in a group must not change a notice.
_BRIEFLY = 600
_GIST = 50


def batches(rows: Sequence[Notice]) -> list[list[Notice]]:
    """Each notice's rows, one for each of its classes."""
    found: dict[tuple[str, float], list[Notice]] = {}
    for each in rows:
        found.setdefault((each.batch, each.due_at), []).append(each)
    return list(found.values())


def waiting_for(sql: Connection, turn: Turn) -> list[list[Notice]]:
    found = notice_store.waiting(sql, [each.id for each in turn.taught])
    return batches([each for each in found if may_show(turn.chat, each.made_in)])


def as_draft(rows: Sequence[Notice], group: Class, now: float) -> Draft:
    """A draft that takes the place of a waiting notice. One that was missed is for now."""
    first, at = rows[0], timing.next_due(rows[0], group, now)
    return {
        **new_draft(first.text, first.timezone),
        "class_ids": [each.class_id for each in rows],
        "topic": first.topic,
        "at": at if at > now else None,
        "schedule": first.schedule if at > now else None,
        "everyone": first.everyone,
        "got_it": first.got_it,
        "attached": first.attached,
        "replaces": [each.id for each in rows],
    }


def classes_of(turn: Turn, rows: Sequence[Notice]) -> list[Class]:
    return [group for each in rows for group in turn.taught if group.id == each.class_id]


def gist(texts: Texts, notice: Notice) -> str:
    return shorten(notice.text or texts.series(notice.attached), _GIST)


def _about(turn: Turn, texts: Texts, rows: Sequence[Notice]) -> dict[str, str]:
    first, groups = rows[0], classes_of(turn, rows)
    if first.sent_at:
        when = moment(first.sent_at, turn.zone)
    else:
        when = wording.when_due(texts, first, groups[0], turn.now)
    return {
        "when": when.replace(f" ({turn.zone})", ""),
        "classes": wording.titles(texts, groups),
        "text": gist(texts, first),
    }


def for_situation(sql: Connection, turn: Turn) -> list[str]:
    return [
        "Notice {id} to {classes}, {when}: {text}".format(
            id=tag(rows[0].batch), **_about(turn, Texts("en"), rows)
        )
        for rows in (waiting_for(sql, turn) if turn.taught else ())
    ]


def _recent(sql: Connection, groups: Sequence[Class]) -> list[list[Notice]]:
    return batches(notice_store.posted(sql, [each.id for each in groups], SEARCHED))


async def notices(
    state: NoticeState, runtime: Run
) -> Command[Literal["await_notice_choice", "__end__"]]:
    turn, texts, text = runtime.context, runtime.context.texts, state["text"]
    if not turn.taught:
        turn.say(texts("tutors_command", command="notices"))
        return Command(goto="__end__")
    read = turn.services.database.read
    waiting = await read(waiting_for, turn)
    page = int(text) if text.isdecimal() and len(text) < 4 else 1
    page = max(min(page, (len(waiting) - 1) // PAGE + 1), 1)
    shown = waiting[(page - 1) * PAGE : page * PAGE]
    recent = await read(_recent, turn.taught)
    recent = sorted(recent, key=lambda rows: not rows[0].got_it)[:RECENT]
    counts = await read(
        receipts.tallies, [e for rows in recent for e in rows], turn.services.tutors
    )
    lines: list[str] = [texts("notices_waiting")] * bool(shown)
    options = []
    for number, rows in enumerate([*shown, *recent], 1):
        ids, line = " ".join(each.id for each in rows), _about(turn, texts, rows)
        lines += [texts("notices_posted")] * (number == len(shown) + 1)
        lines.append(texts("notices_line", number=number, **line))
        if rows[0].sent_at and rows[0].got_it:
            got, total = (
                sum(len(counts[e.id].got) for e in rows),
                sum(counts[e.id].total for e in rows),
            )
            lines[-1] += " " + texts("notices_count", got=got, total=total)
            options.append((f"who {ids}", texts.plain("notices_who", number=number)))
        elif not rows[0].sent_at:
            options.append((f"change {ids}", texts.plain("reminder_change_number", number=number)))
            options.append((f"drop {ids}", texts.plain("cancel_number", number=number)))
        if number == len(shown) and (more := len(waiting) - page * PAGE) > 0:
            lines.append(texts("notices_more", count=more, page=page + 1))
    lines = lines or [texts("notices_none")]
    lines += [texts("notices_in_private")] * (not turn.chat.private)
    if not options:
        turn.say("\n".join(lines))
        return Command(goto="__end__")
    prompt = new_prompt(turn, "\n".join(lines), options, lasts=_BRIEFLY)
    return Command(goto="await_notice_choice", update=NoticeState(prompt=prompt))


async def take_notice_choice(state: NoticeState, runtime: Run) -> None:
    turn, (what, *ids) = runtime.context, state["answer"]["value"].split()
    if what == "who":
        turn.later.append(NoticeState(flow="notice_receipts", text="", notice_ids=ids))
    elif what == "drop":
        turn.later.append(NoticeState(flow="cancel_notice", notice_ids=ids))
    elif rows := await _still_waiting(turn, ids):
        draft = as_draft(rows, classes_of(turn, rows)[0], turn.now)
        turn.later.append(NoticeState(flow="notice", notice=draft))


async def _still_waiting(turn: Turn, ids: list[str]) -> list[Notice]:
    """Those of them that this tutor may change. If there are none, it says so."""
    waiting = await turn.services.database.read(waiting_for, turn)
    if not (rows := [each for batch in waiting for each in batch if each.id in ids]):
        turn.say(turn.texts("notice_gone"))
    return rows


async def cancel_notice(
    state: NoticeState, runtime: Run
) -> Command[Literal["await_notice_cancelling", "__end__"]]:
    turn, texts = runtime.context, runtime.context.texts
    if not (rows := await _still_waiting(turn, state["notice_ids"])):
        return Command(goto="__end__")
    options = [(CONFIRM, texts.plain("confirm_action")), texts.option("notice_keep")]
    question = texts("notice_confirm_cancel", **_about(turn, texts, rows))
    prompt = new_prompt(turn, question, options, lasts=_BRIEFLY)
    return Command(goto="await_notice_cancelling", update=NoticeState(prompt=prompt))


async def take_notice_cancelling(state: NoticeState, runtime: Run) -> None:
    turn = runtime.context
    if state["answer"]["value"] != CONFIRM:
        turn.say(turn.texts("reminder_unchanged"))
    elif rows := await _still_waiting(turn, state["notice_ids"]):
        turn.write(notice_store.remove, [each.id for each in rows])
        turn.say(turn.texts("reminder_cancelled", text=gist(turn.texts, rows[0])))


async def notice_receipts(state: NoticeState, runtime: Run) -> None:
    """For the notice with `notice_ids` or with the words in `text`, or else for the latest."""
    turn, texts, read = (
        runtime.context,
        runtime.context.texts,
        runtime.context.services.database.read,
    )
    if not turn.taught:
        turn.say(texts("tutors_command", command="notices"))
        return
    if which.moved_to_private(turn, state, "notice_receipts"):
        return
    recent = await read(_recent, which.taught(turn, state))
    ids, words = state.get("notice_ids", ()), state["text"].casefold()
    named = [rows for rows in recent if any(each.id in ids for each in rows)]
    named = named or [rows for rows in recent if words and words in rows[0].text.casefold()]
    if not (meant := named or [rows for rows in recent if rows[0].got_it] or recent):
        turn.say(texts("notices_none_posted"))
        return
    rows = meant[0]
    counts = await read(receipts.tallies, rows, turn.services.tutors)
    blocks: list[str] = [texts("notice_receipts", **_about(turn, texts, rows))]
    blocks += [texts("notice_not_asked")] * (not rows[0].got_it)
    for notice, group in zip(rows, classes_of(turn, rows), strict=True):
        tally, title = counts[notice.id], group.title or group.id
        lines = [texts("notice_class_count", group=title, got=len(tally.got), total=tally.total)]
        for key, names in (("notice_missing", tally.missing), ("notice_others", tally.others)):
            lines += [texts(key, names=texts.series(names))] * bool(names)
        blocks.append("\n".join(lines))
    turn.say("\n\n".join(blocks))


FLOW = Flow(
    nodes={
        "notices": notices,
        "take_notice_choice": take_notice_choice,
        "cancel_notice": cancel_notice,
        "take_notice_cancelling": take_notice_cancelling,
        "notice_receipts": notice_receipts,
    },
    pauses={
        "await_notice_choice": "take_notice_choice",
        "await_notice_cancelling": "take_notice_cancelling",
    },
    state=NoticeState,
)
