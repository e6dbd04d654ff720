"""Who has a right to what, worked out from what people did. It asks Homeroom nothing."""

from collections import defaultdict
from dataclasses import dataclass, field

from adapters.messages import Chat


@dataclass(eq=False)
class Account:
    platform: str
    id: str

    @property
    def key(self):
        return f"{self.platform}:{self.id}"

    @property
    def chat(self):
        return Chat(self.platform, self.id, private=True)


@dataclass(eq=False)
class Group:
    chat: Chat
    members: list
    admins: list
    # Those who were added as tutors (True) or removed (False) by name.
    named: dict = field(default_factory=dict)
    is_class: bool = False
    was_dismissed: bool = False


@dataclass
class Marker:
    # "own": for its writer alone. "told": for their tutors too. "notes": for the members of a
    # class. "marks": for its tutors.
    kind: str
    writer: Account | None
    # For a file, its class. Otherwise each group that the writer has been in since writing it.
    groups: set


class Rights:
    def __init__(self, accounts, operator):
        self.operator = operator
        self.groups, self.markers = [], {}
        self.linked = {account: {account} for account in accounts}
        # What each account has written or rightly been shown, and so cannot be leaked to it.
        self.known = defaultdict(set)
        # What has been written or rightly shown in each group.
        self.posted = defaultdict(set)

    def update(self):
        for group in self.groups:
            group.is_class |= self.operator in group.admins and not group.was_dismissed
        for marker in self.markers.values():
            if marker.writer:
                marker.groups |= self.groups_of(marker.writer)

    def groups_of(self, account):
        return {group for group in self.groups if self.linked[account] & set(group.members)}

    def teaches(self, account, group):
        runs = group.named.get(account, account in group.admins)
        return group.is_class and (account is self.operator or runs)

    def may_read(self, account, word):
        marker = self.markers[word]
        if marker.writer in self.linked[account]:
            return True
        if marker.kind == "notes" and any(
            g.is_class for g in marker.groups & self.groups_of(account)
        ):
            return True
        return marker.kind != "own" and any(self.teaches(account, g) for g in marker.groups)

    def may_be_sent(self, account, word):
        knowers = self.linked[account]
        return any(word in self.known[each] for each in knowers) or self.may_read(account, word)

    def may_be_posted(self, group, word):
        marker = self.markers[word]
        is_its_notes = marker.kind == "notes" and group in marker.groups and group.is_class
        return is_its_notes or word in self.posted[group]

    def post(self, group, word):
        self.posted[group].add(word)
        for member in group.members:
            self.known[member].add(word)
