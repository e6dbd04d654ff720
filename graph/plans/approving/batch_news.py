"""Tells the students of a batch of decisions, and gives the tutor one receipt for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from adapters.messages import Chat, Outgoing
from graph.context.turn import Turn
from graph.texts import Markdown, Texts, moment, shorten
from memory.messaging import outbox
from memory.messaging.interrupts import StoredPrompt
from schedules.study_plans.plan_store import SavedPlan

MAX_NAMES = 40
MAX_NAME = 24
# With a plan's id, ends the key of the private message that tells its student.
TOLD = "told-"
_FATES = (
    "approved",
    "rejected",
    "changed",
    "withdrawn",
    "decided",
    "expired",
    "taken",
    "not_yours",
)


@dataclass(frozen=True, slots=True)
class News:
    # The student's side of the tutor's turn.
    turn: Turn
    card: StoredPrompt
    # As it was before the decision.
    saved: SavedPlan
    # "approved", "rejected" or "expired".
    fate: str
    subjects: list[str]
    # When the next push comes.
    first: float


def send_receipt(turn: Turn, fates: dict[str, list[str]]) -> None:
    texts = turn.texts
    lines = [
        texts(f"batch_{fate}", count=len(fates[fate]), names=names(texts, fates[fate]))
        for fate in _FATES
        if fate in fates
    ]
    if lines:
        turn.send(turn.replies.to_sender("\n".join(lines)))


def names(texts: Texts, every: Sequence[str], limit: int = MAX_NAMES) -> str:
    some = texts.series(shorten(name, MAX_NAME + 6) or "…" for name in every[:limit])
    rest = len(every) - limit
    return texts.plain("and_more", some=some, count=rest) if rest > 0 else some


async def tell_students(turn: Turn, news: list[News], tutor: str) -> None:
    """In private where that is known to work. The rest of a group share one message."""
    groups: dict[tuple[str, str], list[News]] = defaultdict(list)
    chats = await turn.services.database.read(lambda sql: [_private(sql, each) for each in news])
    for each, chat in zip(news, chats, strict=True):
        if chat:
            each.turn.send(Outgoing(chat, _for_one(each, tutor)), name=f"{TOLD}{each.saved.id}")
        else:
            groups[each.turn.chat.key, each.turn.chat.topic].append(each)
    for together in groups.values():
        first = together[0]
        text = _for_one(first, tutor) if len(together) == 1 else _for_many(together, tutor)
        mentions = tuple(each.turn.person for each in together)
        first.turn.send(Outgoing(first.turn.chat, text, mentions=mentions))


def _private(sql: Connection, news: News) -> Chat | None:
    if news.turn.chat.private:
        return news.turn.chat
    chat = Chat.private_with(news.turn.student.id)
    return chat if outbox.has_reached(sql, chat.key) else None


def _for_one(news: News, tutor: str) -> Markdown:
    texts, kind = news.turn.texts, "plan" if news.saved.status == "waiting" else "change"
    subjects, first = texts.series(news.subjects), moment(news.first, news.turn.zone)
    return texts(f"{kind}_{news.fate}", tutor=tutor, subjects=subjects, first=first)


def _for_many(together: list[News], tutor: str) -> str:
    """Students whose news is the same share a line."""
    languages = [each.turn.language for each in together]
    texts = Texts(max(languages, key=languages.count))
    lines: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each in together:
        starts = each.fate == "approved" and each.saved.status == "waiting"
        key = "begins" if starts else "changes" if each.fate == "approved" else each.fate
        first = moment(each.first, each.turn.zone) if starts else ""
        subjects = shorten(texts.series(each.subjects), 40)
        name = shorten(each.turn.student.name, MAX_NAME)
        lines[key, first].append(texts.plain("batch_whose", name=name, subjects=subjects))
    (key, first), *others = lines
    if key == "begins" and not others:
        # The mentions name them all.
        return texts("batch_news_all_begin", tutor=tutor, first=first)
    return "\n\n".join(
        texts(f"batch_news_{key}", tutor=tutor, first=first, plans=texts.series(whose))
        for (key, first), whose in lines.items()
    )
