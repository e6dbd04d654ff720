"""Shows a student's photos to a model that can see, and keeps them for the follow-ups."""

from collections.abc import Sequence
from functools import partial

from graph.context.turn import Turn
from graph.models import Messages, Role, WithPictures
from memory.learner import kept_photos

# In one request, unless the message itself has more.
MAX_SHOWN = 4
# A photo that belongs to no problem is shown in this many later turns.
FOLLOW_UPS = 3
MAX_COPY = 12_000


async def seeing_roles(turn: Turn) -> list[Role]:
    """The roles that may be sent a photo and are not known to be blind, the best first."""
    models = turn.models
    main = models.endpoints.get("main") or models.endpoints.get("fallback")
    roles: list[Role] = ["vision"] if models.has("vision") else []
    # An operator who names a vision model has said where photos go.
    if main and (main.sees == "on" or not roles):
        roles.insert(0, "main")
    return [role for role in roles if not (await models.provider(role)).sight.is_blind]


async def answering_role(turn: Turn) -> Role | None:
    """The role that answers a message with pictures. It must be as able to act as the main one."""
    takes_tools = turn.models.takes_tools
    able = (each for each in await seeing_roles(turn) if takes_tools(each) >= takes_tools("main"))
    return None if turn.incoming.without_pictures else next(able, None)


async def shown(
    turn: Turn, messages: Messages, problem_ids: Sequence[str] = ()
) -> tuple[Role, Messages]:
    """The role to ask, and the messages with pictures attached to the last.

    Those are the photos of this turn, of the last few, and of these problems. If there are none, or
    nothing can see, the role is "main" and the messages are unchanged.
    """
    incoming = turn.incoming
    if not (incoming.photos or problem_ids or _recent(turn)):
        return "main", messages
    role = await answering_role(turn)
    if not role or not (pictures := [*await earlier(turn, problem_ids), *incoming.photos]):
        return "main", messages
    told = [turn.instructions("photo_shown")]
    if not turn.chat.private:
        told.append(turn.instructions("photo_in_group"))
    if incoming.unread_photos:
        told.append(turn.instructions("photo_new", count=len(incoming.photos)))
    (_, system), *talk, (speaker, last) = messages
    content = WithPictures(last, pictures, partial(take_words, turn))
    return role, [
        ("system", "\n\n".join([system, "".join(told).strip()])),
        *talk,
        (speaker, content),
    ]


async def earlier(turn: Turn, problem_ids: Sequence[str]) -> list[bytes]:
    """The kept photos that bear on this turn. They are only ever this person's, from this chat."""
    recent, room = _recent(turn), MAX_SHOWN - len(turn.incoming.photos)
    if room <= 0 or not (recent or problem_ids):
        return []
    return await turn.services.database.read(
        kept_photos.find, _conversation(turn), recent, problem_ids, turn.now, room
    )


def take_words(turn: Turn, words: str) -> None:
    """Put what was read in this turn's photos ahead of the text of its files."""
    incoming = turn.incoming
    if incoming.unread_photos:
        incoming.unread_photos = []
        incoming.file_text = f"{words[:MAX_COPY]}\n\n{incoming.file_text}".strip()


def keep(turn: Turn) -> None:
    """Stage the keeping of this turn's photos, if it has any."""
    if (jpegs := turn.incoming.photos) and not turn.event.sender.anonymous:
        own = _conversation(turn), turn.student.id, turn.event.key
        turn.write(kept_photos.add, *own, jpegs, turn.now)


def keep_with(turn: Turn, problem_id: str, *, or_latest: bool = False) -> None:
    """Stage that this turn's photos belong to a problem.

    With `or_latest`, a turn that has none gives it those of the last few turns, as is right for
    "now question 2".
    """
    keep(turn)
    latest = _recent(turn)[-1:] if or_latest else []
    for event_key in [turn.event.key] if turn.incoming.photos else latest:
        turn.write(kept_photos.tie, event_key, problem_id)


def _recent(turn: Turn) -> list[str]:
    return [past["event_key"] for past in turn.history[-FOLLOW_UPS:] if past.get("read")]


def _conversation(turn: Turn) -> str:
    """The student's own, even if the event is a timer or someone else's press."""
    return f"{turn.chat.key}/{turn.chat.topic}/{turn.person.id}"
