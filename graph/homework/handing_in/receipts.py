"""Tells a student what their hand-in holds."""

from collections import Counter
from typing import cast

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.homework.handing_in import own_work
from graph.homework.handing_in.holding import is_empty, unanswered
from graph.homework.handing_in.own_work import OwnWork
from graph.homework.handing_in.state import (
    Exit,
    Waiting,
    Work,
    ask,
)
from graph.texts import Markdown, Texts, shorten
from memory.messaging import interrupts, outbox, undelivered


def receipt(
    turn: Turn,
    own: OwnWork,
    work: Work,
    how: str,
    sent: Work | None = None,
    before: Work | None = None,
) -> Exit:
    """With `sent`, it offers to take that back."""
    texts, assignment = turn.texts, own.assignment
    late, left = work["at"] > assignment.due_at, unanswered(own, work)
    lines = [texts(f"hand_in_{how}", title=assignment.title), summary(turn, own, work)]
    if left and (work["given"] or not (work["text"] or work["pages"])):
        lines.append(texts("hand_in_unanswered", numbers=texts.series(map(str, left.values()))))
    due = own_work.when(turn, assignment.due_at)
    if late or turn.now <= assignment.due_at:
        more = "hand_in_change_answers" if work["given"] else "hand_in_more"
        lines.append(texts("hand_in_late" if late else more, due=due))
    offered = {
        "hand_in_only_new": sent and how == "added",
        "hand_in_keep_both": sent and how in ("replaced", "retyped"),
        "hand_in_go_through": work["given"],
        "hand_in_take_back": sent,
    }
    waiting = Waiting(step="receipt", assignment_id=assignment.id, before=before)
    if sent and own.hand_in:
        waiting |= {"sent": sent, "version": own.hand_in.version}
    return ask(turn, "\n".join(lines), [texts.option(k) for k, v in offered.items() if v], waiting)


def summary(turn: Turn, own: OwnWork, work: Work) -> Markdown:
    texts, parts = turn.texts, []
    for number, question in enumerate(own.assignment.questions, 1):
        if (answer := answer_to(texts, work, question["item"]["id"])) is not None:
            parts.append(f"{number}. {shorten(answer, 20)}")
    rest: Work = {**work, "pages": [each for each in work["pages"] if not each["question"]]}
    whole = texts.series(filter(None, [*parts, described(texts, rest)]))
    return texts("hand_in_holds", held=whole, at=own_work.when(turn, work["at"]))


def answer_to(texts: Texts, work: Work, question: str) -> str | None:
    if question not in work["given"]:
        return None
    pages = [each for each in work["pages"] if each["question"] == question]
    files = described(texts, {**work, "text": "", "pages": pages})
    return " + ".join(filter(None, [work["given"][question], files]))


def described(texts: Texts, work: Work) -> str:
    """Its files and text in a few words."""
    kinds = Counter(each["kind"] for each in work["pages"] if each["kind"] != "file")
    parts = [texts.plain(f"hand_in_{kind}{'s' * (n > 1)}", count=n) for kind, n in kinds.items()]
    parts += [shorten(each["name"], 40) for each in work["pages"] if each["kind"] == "file"]
    if text := work["text"]:
        key = "hand_in_text" if len(text) <= 40 else "hand_in_long_text"
        parts.append(texts.plain(key, text=shorten(text, 40), count=len(text)))
    return texts.series(parts)


def step_of(sql: Connection, item: outbox.Item) -> str:
    """The step of handing in that a message is, or "". It is "which" only if work is held."""
    stored = interrupts.get(sql, item.prompt_id or "")
    if not stored or "work" not in stored.prompt:
        return ""
    waiting = cast(Waiting, stored.prompt["work"])
    return "ask" if waiting["step"] == "which" and is_empty(waiting["sent"]) else waiting["step"]


def is_beside_a_reaction(sql: Connection, item: outbox.Item) -> bool:
    """Whether what it answers has had a thumbs-up in the group. Official QQ has no reactions."""
    reaction = undelivered.get(sql, f"{item.key.rpartition('/')[0]}/react")
    return reaction is not None and item.message["chat"]["platform"] != "qqbot"
