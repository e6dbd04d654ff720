"""Attributes that were renamed or are no longer used, by the class that had them."""

from operator import attrgetter

from knowledge.errors import Reason


class HomeroomMembers:
    courier = property(attrgetter("delivery"))


class DeliveryMembers:
    lanes = property(attrgetter("tasks"))


class DispatcherMembers:
    lanes = property(attrgetter("tasks"))
    foreman = property(attrgetter("coordinator"))


def reason_then(self: Reason, english: str, chinese: str) -> Reason:
    """This reason with more words added at its end."""
    return Reason(self.english + english, self.chinese + chinese)
