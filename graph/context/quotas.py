"""Daily quotas for each student, and token budgets for each class, for guests and for everyone."""

from dataclasses import dataclass, field

from memory.people.usage import Usage


@dataclass(frozen=True, slots=True)
class Quotas:
    """Each is for one day. 0 means no limit."""

    requests: int = 0
    tokens: int = 0
    uploads: int = 0
    class_tokens: int = 0
    # Shared by every guest group and stranger.
    guest_tokens: int = 0
    total_tokens: int = 0


@dataclass(slots=True)
class Allowance:
    """One turn's use of the quotas. `graph.rationing` fills it in."""

    # What the student had used today before this turn; None if no quota applies.
    used: Usage | None = None
    spent: Usage = field(default_factory=Usage)
    is_guest: bool = False
    is_out_of_requests: bool = False
    # If a token limit has been reached, the locale key of the message that says which.
    reached: str = ""
