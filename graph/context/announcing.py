"""A tutor's message to a whole class, and what they are told about mentioning everyone."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection

from adapters.messages import NO_MENTION_OF_EVERYONE, Chat, File, Outgoing
from graph.context.services import Services
from graph.state import DAY
from graph.texts import Markdown, Texts
from memory.messaging import outbox
from memory.messaging.undelivered import REPORT
from memory.people import roster
from memory.people.credentials import OPERATOR
from memory.people.roster import Class

# Starts the name of a message that posts a notice.
NOTICE = "notice-to-class-"


def to_class(
    group: Class, text: str, *, everyone: bool = False, files: Sequence[File] = ()
) -> Outgoing:
    """Send it from the tutor's own flow, so that they are told if the mention fails."""
    chat = Chat(group.platform, group.chat_id, title=group.title)
    return Outgoing(chat, text, files=tuple(files), everyone=everyone and can_mention(group))


def can_mention(group: Class) -> bool:
    return group.platform not in NO_MENTION_OF_EVERYONE


def mention_line(texts: Texts, groups: Sequence[Class], everyone: bool) -> Markdown:
    """For a confirmation: whether everyone will be mentioned."""
    unable = [group for group in groups if not can_mention(group)]
    if not (everyone and unable):
        return texts("everyone_mentioned" if everyone else "everyone_not_mentioned")
    key = "everyone_impossible" if len(unable) == len(groups) else "everyone_except"
    return texts(key, groups=texts.series(group.title for group in unable))


def report_unmentioned(
    sql: Connection, services: Services, item: outbox.Item, now: float
) -> list[str]:
    """Tell the author of a message that went without its mention, once a day for each cause.

    Returns the chat that is told.
    """
    why = item.message.get("unmentioned")
    if not (why and item.person_id) or item.person_id == OPERATOR:
        return []
    room, chat = Chat(**item.message["chat"]), Chat.private_with(item.person_id)
    texts = Texts(services.language_for(roster.profile(sql, item.person_id), room))
    cause = f"rights_{room.platform}" if why == "rights" else why
    report = Outgoing(chat, texts(f"unmentioned_{cause}", group=room.title or room.id))
    # Hashed, so that no person's id stays in a key after their /forget.
    same = hashlib.sha256(f"{cause}/{room.key}/{chat.key}/{now // DAY}".encode()).hexdigest()[:24]
    outbox.add(sql, f"{same}/{REPORT}", chat.key, asdict(report), now, person_id=item.person_id)
    return [chat.key]
