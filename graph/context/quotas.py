"""Daily quotas for each student, and a token budget for each class."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Quotas:
    """Each is for one day. 0 means no limit."""

    requests: int = 0
    tokens: int = 0
    uploads: int = 0
    class_tokens: int = 0
