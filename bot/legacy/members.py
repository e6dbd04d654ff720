"""Attributes that were renamed, by the class that had them."""

from operator import attrgetter


class HomeroomMembers:
    courier = property(attrgetter("delivery"))


class DeliveryMembers:
    lanes = property(attrgetter("tasks"))


class DispatcherMembers:
    lanes = property(attrgetter("tasks"))
    foreman = property(attrgetter("coordinator"))
