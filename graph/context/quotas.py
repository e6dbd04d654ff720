"""Daily quotas for each student, and a token budget for each class."""

from dataclasses import dataclass, field

from memory.people.usage import Usage


@dataclass(frozen=True, slots=True)
class Quotas:
    """Each is for one day. 0 means no limit."""

    requests: int = 0
    tokens: int = 0
    uploads: int = 0
    class_tokens: int = 0


@dataclass(slots=True)
class Allowance:
    """One turn's use of the quotas. `graph.rationing` fills it in."""

    # What the student had used today before this turn; None if no quota applies.
    used: Usage | None = None
    spent: Usage = field(default_factory=Usage)
    is_out_of_requests: bool = False
    # If a token limit has been reached, the locale key of the message that says which.
    reached: str = ""
