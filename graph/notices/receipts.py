"""Counts who says "got it" to a notice, without a message in the group.

Every posted notice has a prompt with its own id, also if it shows no button. People reply to a
notice unasked, and each would otherwise be answered.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from langgraph.types import Command
from sqlalchemy import Connection, select

from adapters.messages import Choices, MessageReceived
from graph.context.acknowledge import acknowledge
from graph.context.services import Services
from graph.context.turn import Run
from graph.flow import Flow
from graph.interrupts.claim import Reply
from graph.interrupts.options import may_answer
from graph.notices.state import NoticeState
from graph.state import DAY, Prompt
from graph.texts import Texts
from memory.messaging import interrupts, outbox
from memory.people import cards, students
from memory.people.roster import Profile
from memory.people.students import ClassStudent
from memory.tables import members, people
from schedules.notices import notice_store
from schedules.notices.types import Notice
from schedules.parsing.notice_request import says_got_it

GOT_IT = "notice_got_it"
OPEN_SECONDS = 7 * DAY
# After this, "got it" is about a notice only if it replies to it.
UNQUOTED_SECONDS = DAY


def prompt_for(notice: Notice, texts: Texts) -> Prompt:
    return Prompt(
        id=notice.id,
        text="",
        options=[list(texts.option(GOT_IT))],
        accepts="",
        answerer="",
        each_of=["*"],
        sent_apart=True,
        optional=True,
        # So a second "got it" is not refused, which would take a message.
        asides=[GOT_IT],
        toasts={GOT_IT: "notice_counted"},
        listing="numbers" if notice.got_it else "none",
        class_id=None,
        language=texts.language,
        lasts=OPEN_SECONDS if notice.got_it else DAY,
    )


def choices_for(notice: Notice, texts: Texts) -> Choices:
    if not notice.got_it:
        return Choices(notice.id)
    return Choices(notice.id, (texts.plain(GOT_IT),), hint=texts.plain("notice_got_it_hint"))


async def ask_receipts(state: NoticeState, runtime: Run) -> Command[Literal["await_receipt"]]:
    return Command(goto="await_receipt")


async def take_receipt(state: NoticeState, runtime: Run) -> None:
    turn = runtime.context
    turn.write(notice_store.acknowledge, state["prompt"]["id"], turn.student.id, turn.now)
    acknowledge(turn, turn.texts("notice_counted"))


def typed_receipt(
    sql: Connection, services: Services, person: Profile, message: MessageReceived
) -> Reply | None:
    """The notice that a message in a group acknowledges, if it does."""
    text, chat = message.text.strip(), message.chat
    if chat.private or message.edited or message.attachments or message.replies_to_other:
        return None
    if not (text == "1" or says_got_it(text, in_reply=bool(message.reply_to))):
        return None
    shown = interrupts.shown_in(sql, chat.key)
    shown = [copy for copy in shown if may_answer(services, person, copy.stored)]
    found = [copy for copy in shown if GOT_IT in copy.stored.prompt.get("asides", ())]
    if message.reply_to:
        found = [copy for copy in found if message.reply_to in copy.message_ids]
        return Reply(found[0].stored, 0) if found else None
    since = services.clock.now() - UNQUOTED_SECONDS
    found = [copy for copy in found if copy.topic == chat.topic and copy.at > since]
    if message.addressed or text == "1":
        # It may be for whatever else the bot has said to them since.
        last = outbox.last_to(sql, chat.key, chat.topic, person.id)
        found = [copy for copy in found if copy.row >= last and (text != "1" or copy is shown[0])]
    asking = [copy for copy in found if copy.stored.prompt["listing"] != "none"]
    given = notice_store.receipts(sql, [copy.stored.id for copy in asking])
    owed = [copy for copy in asking if person.id not in given[copy.stored.id]]
    meant = owed or asking or (found if message.addressed and text != "1" else [])
    return Reply(meant[0].stored, 0) if meant else None


@dataclass(frozen=True, slots=True)
class Tally:
    """Names. A student has got it if they or their parent said so."""

    got: list[str]
    missing: list[str]
    # Those who said so and are not students, such as parents.
    others: list[str]

    @property
    def total(self) -> int:
        return len(self.got) + len(self.missing)


def tallies(sql: Connection, posted: Sequence[Notice], tutors: Collection[str]) -> dict[str, Tally]:
    given = notice_store.receipts(sql, [each.id for each in posted])
    class_ids = {each.class_id for each in posted}
    classes = {each: students.of_class(sql, each, tutors) for each in class_ids}
    named = select(members.c.class_id, people.c.id, students.CARD)
    named = named.join(people, people.c.id == members.c.person_id)
    shown = {row[:2]: row[2] for row in sql.execute(named.where(members.c.class_id.in_(class_ids)))}

    def tally(notice: Notice) -> Tally:
        enrolled, ids = classes[notice.class_id], given[notice.id]
        outside = ids - {each.person_id for each in enrolled}
        others = sorted(filter(None, (shown.get((notice.class_id, each)) for each in outside)))
        children = {_child_of(card, enrolled) for card in others if cards.is_parent(card)}
        got, missing, labels = list[str](), list[str](), students.labels(enrolled)
        for each in enrolled:
            has = each.person_id in ids or each.key in children
            (got if has else missing).append(labels[each.key])
        return Tally(got, missing, others)

    return {each.id: tally(each) for each in posted}


def _child_of(card: str, enrolled: Sequence[ClassStudent]) -> str:
    """The key of the student whom "张伟妈妈" names, or "" if it could be several."""
    named = [each for each in enrolled if each.name.casefold() in card.casefold()]
    longest = [e for e in named if len(e.name) == max(len(each.name) for each in named)]
    return longest[0].key if len(longest) == 1 else ""


FLOW = Flow(
    nodes={"ask_receipts": ask_receipts, "take_receipt": take_receipt},
    pauses={"await_receipt": "take_receipt"},
    state=NoticeState,
)
