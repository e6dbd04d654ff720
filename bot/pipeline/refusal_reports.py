"""Tells whoever caused a message that it was refused, and marks it for the console.

A report holds none of the refused message's words, and is never reported itself.
"""

import hashlib
import logging
from dataclasses import asdict, replace
from typing import cast

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from adapters.keys import Key
from adapters.messages import Chat, MessageReceived, Outgoing, Person
from bot.pipeline import refusals
from bot.pipeline.refusals import ALERT, Refused, from_console, reader_of
from graph.brief import queued_brief
from graph.context import announcing
from graph.context.services import Services
from graph.daily import group_day, queued_push
from graph.daily.start import is_from_start
from graph.homework.handing_in.receipts import is_beside_a_reaction, step_of
from graph.homework.setting import reminding
from graph.texts import Markdown, Texts
from graph.tutoring import undelivered_reply
from memory.messaging import outbox, undelivered
from memory.messaging.undelivered import REPORT, WAITING, Reason, Refusal
from memory.people import roster
from memory.people.credentials import OPERATOR

log = logging.getLogger(__name__)

# Someone hears only once in this time that a group takes no messages, or that their reminders are
# refused.
REPEAT_SECONDS = 600


class RefusalRules:
    """The `DeliveryRules` of `bot/pipeline/delivery.py`, which says what each method promises."""

    on_withdrawn = staticmethod(queued_push.on_withdrawn)
    with_tally = staticmethod(queued_push.with_tally)
    fall_back = staticmethod(queued_push.fall_back)

    def __init__(self, services: Services) -> None:
        self._services = services

    def is_current(self, sql: Connection, item: outbox.Item, now: float) -> bool:
        brief = queued_brief.is_current(sql, self._services, item, now)
        return brief and queued_push.is_current(sql, item, now)

    def on_sent(self, sql: Connection, item: outbox.Item, now: float) -> list[str]:
        return [
            *queued_push.on_sent(sql, item, now),
            *undelivered_reply.on_sent(sql, item, now),
            *reminding.after_copy(sql, item, now),
            *announcing.report_unmentioned(sql, self._services, item, now),
        ]

    def on_refused(self, sql: Connection, item: outbox.Item, now: float) -> list[str]:
        try:
            return self._report(sql, item, now)
        except DBAPIError:
            raise
        except Exception as error:
            # Or the refusal would not be recorded, and the message would hold up its chat for good.
            log.error("A refused message could not be reported.", exc_info=error)
            return []

    def _report(self, sql: Connection, item: outbox.Item, now: float) -> list[str]:
        row = undelivered.get(sql, item.key)
        if not row or row.status not in undelivered.REASONS:
            return []
        if item.action != "send" or item.message.get("minor"):
            return []
        if item.key.endswith(f"/{REPORT}"):
            # It does not wait either: by the time that it could be sent, it may be untrue.
            outbox.record(sql, item.id, status="failed")
            return []
        if item.key.startswith(("fallback/", "unreachable/", group_day.NOTICE)):
            return []
        if item.key.startswith(reminding.COPY):
            return reminding.after_copy(sql, item, now)
        if queued_push.after_copy(sql, item, now):
            return []  # Many students have no private chat with the bot, and that is no fault.
        reason = cast(Reason, row.status)
        if reason in WAITING and is_from_start(sql, item):
            return []
        if step_of(sql, item) == "receipt" and is_beside_a_reaction(sql, item):
            return []
        if row.refusal and row.refusal["reason"] == reason:
            return []  # It waited, was tried again, and still waits.
        refused = refusals.examine(sql, item, row.person_id, now)
        if refused.kind == "notice" and refused.event and from_console(refused.event):
            return []  # It only tells tutors what the console shows them already.
        is_card = refused.kind in ("question", "plan")
        if is_card and undelivered.reached_someone(sql, item.prompt_id or ""):
            return []
        class_ids = refusals.class_ids(sql, self._services, refused)
        mark = Refusal(kind=refused.kind, reason=reason, at=now, class_ids=class_ids)
        outbox.record(sql, item.id, refusal=mark)
        if refused.kind == "reply" and refused.card:
            undelivered_reply.reopen_soon(sql, refused.card, item.key, reason in WAITING, now)
        chats = queued_push.on_refused(sql, item, now)
        return [*chats, *_Report(sql, self._services, refused, reason, now).queue()]


class _Report:
    """Words one refusal, and finds a chat where the person who caused it will read that."""

    def __init__(
        self, sql: Connection, services: Services, refused: Refused, reason: Reason, now: float
    ) -> None:
        self._sql, self._services, self._refused = sql, services, refused
        self._reason, self._now = reason, now
        self._chat = refused.message.chat
        self._name = refused.owner.name or Key.parse(refused.owner.id).id
        # The chat takes nothing for now, so a report cannot go there either.
        self._closed = reason in WAITING
        self._fate = "waits" if self._closed else reason

    def queue(self) -> list[str]:
        """Returns the chats that have a new report."""
        refused = self._refused
        by_owner = refused.actor_id == refused.owner.id
        if announcing.NOTICE in refused.item.key:
            return self._to_author()
        match refused.kind:
            case "answer" | "help_lines" if refused.actor_id:
                told = self._group_closed() if self._closed else self._in_place_of_answer()
                return [*told, *self._to_alerted_tutors()]
            case "file":
                return self._where_it_was_asked_for()
            case "question" | "plan" if by_owner:
                return self._to_student()
            case "reply" | "decision" | "question" | "plan" if refused.actor_id:
                return self._to_tutor()
            case "alert" if not self._closed:
                notice = Outgoing(self._chat, self._texts(reader_of(self._chat))("lost_alert"))
                return self._add(replace(notice, urgent=True))
            case "reminder" | "push" if self._reason == "failed":
                return self._in_place_of_reminder()
        return []

    def _to_author(self) -> list[str]:
        if (author := self._refused.owner.id) in ("", OPERATOR):
            return []
        group = self._chat.title or self._chat.id
        text = self._texts(author)(f"notice_refused_{self._fate}", group=group)
        reader = roster.private_ids(self._sql, self._chat.key).get(author, author)
        return self._add(Outgoing(Chat.private_with(reader), text))

    def _in_place_of_answer(self) -> list[str]:
        refused, item = self._refused, self._refused.item
        assert refused.event is not None
        texts, message = self._texts(refused.actor_id), refused.message
        lines = [texts(f"lost_answer_{self._reason}")]
        lines += [texts("lost_help_lines")] if message.urgent else []
        notice = replace(self._to_sender("\n".join(lines)), urgent=message.urgent)
        # If a first part was sent, it has taken the draft's place already.
        draft = None if outbox.message_id(self._sql, item.key) else item.replaces
        return self._add(notice, f"{refused.event.key}/answer", replaces=draft)

    def _to_alerted_tutors(self) -> list[str]:
        """Their alert says that the student was given help lines, so take that back."""
        refused, chats = self._refused, []
        if refused.kind != "help_lines" or not refused.event:
            return []
        copies = f"{refused.event.key}{ALERT}"
        for key, chat_key in undelivered.starting_with(self._sql, refused.owner.id, copies):
            tutor = Key.parse(chat_key)
            chat = Chat(tutor.platform, tutor.id, private=True)
            text = self._texts(reader_of(chat))("lost_help_lines_tutor", name=self._name)
            chats += self._add(Outgoing(chat, text, urgent=True), f"{key}/help")
        return chats

    def _in_place_of_reminder(self) -> list[str]:
        refused, message = self._refused, self._refused.message
        text = self._texts(refused.owner.id)(f"lost_{refused.kind}")
        notice = Outgoing(self._chat, text, mentions=message.mentions)
        readers = ",".join(each.id for each in message.mentions[:1])
        return self._add(notice, self._once(f"{refused.kind}/{readers}"))

    def _group_closed(self) -> list[str]:
        """One private word for all that someone causes in a group that takes no messages."""
        actor_id, event = self._refused.actor_id, self._refused.event
        if self._chat.private or actor_id == OPERATOR or not event:
            return []
        if event.sender.anonymous and not from_console(event):
            return []
        texts, group = self._texts(actor_id), roster.get_class(self._sql, self._chat.key)
        name = group.title if group and group.title else texts.plain("lost_the_group")
        teaches = self._services.teaches(roster.profile(self._sql, actor_id), self._chat.key)
        lines = [texts("lost_group_closed_tutor" if teaches else "lost_group_closed", group=name)]
        urgent = self._refused.message.urgent
        lines += [texts("lost_help_lines")] if urgent else []
        notice = Outgoing(Chat.private_with(actor_id), "\n".join(lines), urgent=urgent)
        return self._add(notice, self._once(f"closed/{actor_id}/{urgent:d}"))

    def _where_it_was_asked_for(self) -> list[str]:
        item, event = self._refused.item, self._refused.event
        assert event is not None
        step = step_of(self._sql, item) if self._closed else ""
        key, same = f"lost_private_{self._fate}", f"{event.key}/file"
        if step in ("receipt", "which"):
            key = f"hand_in_unreached_{step}"
        # A whole class hands in at once. Each has had a thumbs-up or a toast, so one line will do.
        if step and (event.kind == "press" or is_beside_a_reaction(self._sql, item)):
            same = self._once(key, event.chat)
            key = key if step in ("receipt", "which") else "hand_in_unreached"
        return self._add(self._to_sender(self._texts(self._refused.actor_id)(key)), same)

    def _to_student(self) -> list[str]:
        refused = self._refused
        assert refused.event is not None
        if self._closed and refused.event.chat.key == self._chat.key:
            return self._group_closed()
        text = self._texts(refused.owner.id)(f"lost_card_{refused.kind}")
        return self._add(self._to_sender(text), f"card/{refused.item.prompt_id}")

    def _to_tutor(self) -> list[str]:
        refused, event = self._refused, self._refused.event
        assert event is not None
        if refused.actor_id == OPERATOR:
            return []  # The operator has no chat, and the console shows it.
        if self._closed and not self._chat.private:
            return self._group_closed()
        texts = self._texts(refused.actor_id)
        what = {"question": "card", "plan": "card"}.get(refused.kind, refused.kind)
        if what == "decision" and refused.actor_id == refused.owner.id:
            what = "class_plan"
        lines = [texts(f"lost_{what}", name=self._name)]
        lines += [] if what == "card" else [texts(f"lost_why_{self._fate}")]
        lines += [texts("lost_reply_reopened")] if what == "reply" and refused.card else []
        text = Markdown(texts.plain("lost_between").join(lines))
        began_in_private = refused.card.origin["chat"]["private"] if refused.card else False
        # A group must not learn of what a student does in private.
        if from_console(event) or (
            not event.chat.private and (self._chat.private or began_in_private)
        ):
            return self._add(Outgoing(Chat.private_with(refused.actor_id), text))
        return self._add(self._to_sender(text))

    def _to_sender(self, text: str) -> Outgoing:
        """A reply to the event that caused the refused message."""
        event = self._refused.event
        assert event is not None
        reply = Outgoing(event.chat, text, cause=event.event_id)
        if event.chat.private:
            return reply
        if isinstance(event, MessageReceived) and event.message_id:
            return replace(reply, reply_to=event.message_id)
        return replace(reply, mentions=(Person(event.sender.id, event.sender.name),))

    def _texts(self, person_id: str) -> Texts:
        person = roster.profile(self._sql, person_id)
        return Texts(self._services.language_for(person, self._chat))

    def _once(self, what: str, chat: Chat | None = None) -> str:
        # Hashed, so that no person's id stays in a key after their /forget.
        same = f"{what}/{(chat or self._chat).key}/{self._now // REPEAT_SECONDS:.0f}"
        return hashlib.sha256(same.encode()).hexdigest()[:24]

    def _add(self, report: Outgoing, same: str = "", replaces: str | None = None) -> list[str]:
        """Queue a report. Of those that are the `same`, only the first is sent."""
        item = self._refused.item
        outbox.add(
            self._sql,
            f"{same or item.key}/{REPORT}",
            report.chat.key,
            asdict(report),
            self._now,
            bulk=item.bulk,
            replaces=replaces,
            person_id=self._refused.owner.id or None,
        )
        return [report.chat.key]
