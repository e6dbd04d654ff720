"""Who is a guest, and what a guest is told when HOMEROOM_GUESTS is off."""

from adapters.messages import BotJoined, MessageReceived
from graph.commands import split_command
from graph.context.classes import guest_group
from graph.context.turn import Turn
from graph.learner import link
from memory.people import groups
from memory.people.roster import OWN_PLATFORMS

# A refused guest can still reach their own data, stop what they set earlier, and show that they
# belong to a class.
_ALWAYS = ("privacy", "export", "forget", "reminders", "pause", "link", "tutors", "groups")


async def is_guest(turn: Turn) -> bool:
    """Anyone in a guest group is, and so is someone in private who belongs to no class."""
    if turn.classes or turn.chat.platform in OWN_PLATFORMS:
        return False
    if not turn.chat.private:
        return guest_group(turn.student, turn.chat) is not None
    if turn.student.id in turn.services.tutors:
        return False
    joined = await turn.services.database.read(groups.joined, turn.student.id)
    return all(group.guest for group, _ in joined)


def refusal(turn: Turn) -> str:
    """The reply that turns a guest away, or "" if this event is served all the same."""
    event, texts = turn.event, turn.texts
    if not isinstance(event, MessageReceived | BotJoined):
        return ""
    text = event.text if isinstance(event, MessageReceived) else ""
    in_danger = turn.incoming.signal.level == "alert"
    if in_danger or split_command(text)[0] in _ALWAYS or link.is_code(text):
        return ""
    if turn.chat.private:
        return texts("guests_off_private")
    return texts("guests_off_group", id=turn.chat.key)
