"""Whose files for tutors only a turn may read. Every feature asks here."""

from graph.context.turn import Turn
from knowledge.store import SHARED
from memory.people.roster import SANDBOX_PREFIX


def tutors_of(turn: Turn) -> list[str]:
    """The classes that the sender teaches, and the shared library, if this is their private chat.

    A sandbox has only what was added in it, and nothing from the class that it copies.
    """
    if not turn.chat.private:
        return []
    taught = [group.id for group in turn.taught]
    is_real = any(not class_id.startswith(SANDBOX_PREFIX) for class_id in taught)
    return [*taught, SHARED] if is_real else taught
