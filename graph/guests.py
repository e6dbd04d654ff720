"""Who is a guest, and what a guest is told when they are refused."""

from adapters.messages import BotJoined, MessageReceived
from graph.actions.declaration import Action
from graph.commands import split_command
from graph.context.classes import guest_group
from graph.context.turn import Turn
from graph.context.visibility import may_show
from graph.learner import link
from memory.people import groups
from memory.people.roster import OWN_PLATFORMS

# A refused guest can still reach their own data, stop what they set earlier, and show that they
# belong to a class.
_ALWAYS = ("privacy", "export", "forget", "reminders", "pause", "link", "tutors", "groups")
_FOR_GUEST_ADMINS = ("take_decision", "pending")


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


def why_no_tutor(turn: Turn, action: Action) -> str:
    """For a guest group's admin who tries a tutor's command, what is missing. Otherwise ""."""
    person = turn.student
    if action.role != "tutors" or action.node in _FOR_GUEST_ADMINS:
        return ""
    if person.id in turn.services.tutors or (action.node == "tutors" and turn.chat.private):
        return ""
    for group in person.classes:
        if group.guest and group.id in person.admin_of and may_show(turn.chat, group.id):
            return turn.texts("guest_no_tutor", title=group.title or group.id, id=group.id)
    return ""
