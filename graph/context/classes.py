"""The classes that a chat draws on, and what their settings add up to."""

from adapters.messages import Chat
from graph.context.visibility import may_show
from memory.people.roster import Class, Profile


class Classes(list[Class]):
    @property
    def ids(self) -> list[str]:
        """Their own ids, then those of the classes whose materials a sandbox class borrows."""
        borrowed = filter(None, (group.options.get("borrows") for group in self))
        return [*(group.id for group in self), *borrowed]

    def material_ids(self, class_id: str | None) -> list[str]:
        """The ids of the classes whose materials this class uses: its own, and any it borrows."""
        borrowed = [group.options.get("borrows") for group in self if group.id == class_id]
        return list(filter(None, [class_id, *borrowed]))

    @property
    def policy(self) -> str:
        """How freely solutions are given. Of several classes, the strictest counts."""
        chosen = [group.options.get("policy", "hints") for group in self]
        return min(chosen, key=("attempt", "hints", "direct").index, default="hints")


def classes_in(person: Profile, chat: Chat) -> Classes:
    """A group's own class, or in private all of the person's. A guest group is no class."""
    shown = (group for group in person.classes if may_show(chat, group.id))
    return Classes(group for group in shown if not group.guest)


def guest_group(person: Profile, chat: Chat) -> Class | None:
    """The group that this chat is, if it is a guest group."""
    return next((each for each in person.classes if each.guest and each.id == chat.key), None)
