"""/roster: who is in a tutor's classes, and changing a role or a match after a confirmation."""

from dataclasses import replace
from typing import Literal, TypedDict

from langgraph.types import Command
from sqlalchemy import Connection

from graph.actions.declaration import Action
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.options import CONFIRM
from graph.interrupts.prompt import new_prompt
from graph.people import changes, listing, orders
from graph.people.orders import Order
from graph.roster import which
from graph.roster.pupils import Pupil
from graph.state import CommonState
from graph.texts import shorten
from memory.people import class_list, roll
from memory.people.roles import SUBJECT_CHARACTERS, Member, Role
from memory.people.roll import Roll
from memory.people.students import ClassStudent, account_tag

ASKED_SECONDS = 3600
MAX_ACCEPTED = 40


class Change(TypedDict):
    class_id: str
    person_id: str
    # A role, with a tutor's subject. Or else a row of the class list, which then gets this account.
    role: Role | None
    subject: str
    listed_id: str


class RosterState(CommonState, total=False):
    roster_changes: list[Change]


Next = Command[Literal["await_roster_change", "__end__"]]
# A change, and its line in the question.
Worded = list[tuple[Change, str]]


async def roster(state: RosterState, runtime: Run) -> Next:
    turn, text = runtime.context, state["text"].strip()
    groups, wanted = which.taught(turn, state), orders.read(text)
    if not groups:
        turn.say(turn.texts("roster_tutors_only"))
    elif text and not (wanted or (groups := which.named_classes(groups, text))):
        turn.say(turn.texts("roster_how"))
    elif not which.moved_to_private(turn, state, "roster"):
        await turn.services.read_members(groups)
        rolls = await turn.services.database.read(
            lambda sql: [roll.of_class(sql, each, turn.services.tutors) for each in groups]
        )
        return _order(turn, state, wanted, rolls) if wanted else _show(turn, rolls)
    return Command(goto="__end__")


def _show(turn: Turn, rolls: list[Roll]) -> Next:
    texts = turn.texts
    blocks = [listing.of_class(texts, each, whole=len(rolls) == 1) for each in rolls]
    turn.say("\n\n".join([*blocks, texts("roster_how")]))
    likely: Worded = [
        (_match(each.group.id, row, member.id), listing.claim(texts, row, member))
        for each in rolls
        for row, member in each.likely
    ]
    return _ask(turn, texts("roster_likely"), likely[:MAX_ACCEPTED])


def _order(turn: Turn, state: RosterState, wanted: list[Order], rolls: list[Roll]) -> Next:
    found: Worded = []
    for order in wanted:
        more = (_new_role if order.role else _new_match)(turn, state, order, rolls)
        if not more:
            return Command(goto="__end__")
        found += more
    return _ask(turn, turn.texts("roster_confirm"), found)


def _new_role(turn: Turn, state: RosterState, order: Order, rolls: list[Roll]) -> Worded:
    """It is for each of these classes that they are in."""
    known = _accounts(rolls, real_names=True)
    if not (
        who := which.one_of(turn, state, "roster", order.who or turn.student.id, known, "member")
    ):
        return []
    key, subject = who.student.person_id, shorten(order.subject, SUBJECT_CHARACTERS)
    return [
        (
            Change(
                class_id=each.group.id,
                person_id=key,
                role=order.role,
                subject=subject,
                listed_id="",
            ),
            turn.texts(
                "roster_to_subject"
                if member.role == order.role == "tutor"
                else f"roster_to_{order.role}",
                name=listing.with_note(member.card, account_tag(key)),
                title=listing.with_note(each.group.title or each.group.id, subject),
            ),
        )
        for each in rolls
        if (member := each.members.get(key))
    ]


def _new_match(turn: Turn, state: RosterState, order: Order, rolls: list[Roll]) -> Worded:
    texts, known = turn.texts, _accounts(rolls, real_names=not order.listed)
    if not (who := which.one_of(turn, state, "roster", order.who, known, "member")):
        return []
    key = who.student.person_id
    own = [each for each in rolls if key in each.members and each.members[key].role == "student"]
    rows = [(each.group, row) for each in own for row in each.students if row.listed_id]
    if not own:
        turn.say(texts("roster_not_student", name=who.label))
        return []
    if not order.listed:
        undone: Worded = [
            (_match(group.id, row, ""), texts("roster_unmatch", row=listing.numbered(row)))
            for group, row in rows
            if row.person_id == key
        ]
        if not undone:
            turn.say(texts("roster_not_matched", name=who.label))
        return undone
    listed = [
        Pupil(replace(row, person_id="", account_name=""), [group.id], listing.numbered(row))
        for group, row in rows
    ]
    if not (row := which.one_of(turn, state, "roster", order.listed, listed, "listed")):
        return []
    line: str = texts("roster_claim", row=row.label, card=who.label)
    for _, each in rows:
        if each.listed_id == row.student.listed_id and each.person_id not in ("", key):
            line = texts(
                "roster_claim_taken", row=row.label, card=who.label, other=each.account_name
            )
    return [(_match(row.class_ids[0], row.student, key), line)]


def _accounts(rolls: list[Roll], *, real_names: bool) -> list[Pupil]:
    """Every account once, by its card. With `real_names`, one that is matched goes by its row."""
    members: dict[str, Member] = {key: one for each in rolls for key, one in each.members.items()}
    rows = {one.person_id: one for each in rolls for one in each.students if one.listed_id}
    return [
        Pupil(
            rows[key]
            if real_names and key in rows
            else ClassStudent(key, "", each.card, "", each.card),
            [],
            f"{each.card} ({listing.numbered(rows[key]) if key in rows else account_tag(key)})",
        )
        for key, each in members.items()
    ]


def _match(class_id: str, row: ClassStudent, person_id: str) -> Change:
    return Change(
        class_id=class_id, person_id=person_id, role=None, subject="", listed_id=row.listed_id
    )


def _ask(turn: Turn, question: str, worded: Worded) -> Next:
    if not worded:
        return Command(goto="__end__")
    text = "\n- ".join([question, *(line for _, line in worded)])
    options = [(CONFIRM, turn.texts.plain("confirm_action")), turn.texts.option("cancel")]
    prompt = new_prompt(turn, text, options, lasts=ASKED_SECONDS)
    update = RosterState(prompt=prompt, roster_changes=[change for change, _ in worded])
    return Command(goto="await_roster_change", update=update)


async def take_roster_change(state: RosterState, runtime: Run) -> None:
    turn, wanted = runtime.context, state["roster_changes"]
    turn.log.unlogged = True
    if state["answer"]["value"] != CONFIRM:
        turn.say(turn.texts("not_confirmed"))
    elif why := await turn.services.database.read(_obstacle, turn, wanted):
        turn.say(turn.texts(why))
    else:
        turn.write(_apply, turn, wanted)
        turn.say(turn.texts("roster_changed"))


def _obstacle(sql: Connection, turn: Turn, wanted: list[Change]) -> str:
    """Time has passed, so the sender's rights and the class are read again."""
    services = turn.services
    for class_id in {each["class_id"] for each in wanted}:
        if not services.teaches(turn.student, class_id):
            return "roster_tutors_only"
        own = [each for each in wanted if each["class_id"] == class_id]
        roles = {each["person_id"]: each["role"] for each in own if each["role"]}
        pairs = [(each["listed_id"], each["person_id"]) for each in own if not each["role"]]
        if why := changes.obstacle(sql, services, class_id, roles, pairs):
            return why
    return ""


def _apply(sql: Connection, turn: Turn, wanted: list[Change]) -> None:
    by = turn.student.name or turn.student.id
    for each in wanted:
        class_id, person_id = each["class_id"], each["person_id"]
        if role := each["role"]:
            chats = changes.set_role(
                sql, turn.services, class_id, person_id, role, each["subject"], by
            )
            turn.replies.chats.update(chats)
        else:
            class_list.match(sql, class_id, each["listed_id"], person_id or None)


def _is_whole(turn: Turn, text: str) -> bool:
    return bool(orders.read(text) or which.named_classes(turn.taught, text))


FLOW = Flow(
    nodes={"roster": roster, "take_roster_change": take_roster_change},
    pauses={"await_roster_change": "take_roster_change"},
    state=RosterState,
    actions=(
        Action(
            name="roster",
            node="roster",
            description=(
                "nothing or a class, to list its people; or `NAME is student`, `NAME is parent`, "
                "`NAME|me is tutor SUBJECT`, `GROUP NICKNAME = REAL NAME`, joined by `;`"
            ),
            commands=("roster", "名单"),
            takes_text=True,
            keywords=True,
            reads=_is_whole,
            role="tutors",
            private=True,
        ),
    ),
)
