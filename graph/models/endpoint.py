"""`Endpoint`, a model's address and key, and the order in which model roles fall back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["main", "fast", "fallback", "vision"]
ORDER: dict[Role, tuple[Role, ...]] = {
    "main": ("main", "fallback"),
    "fast": ("fast", "main", "fallback"),
    "fallback": ("fallback",),
    "vision": ("vision",),
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    model: str
    # What its settings' names begin with, such as HOMEROOM_LLM_FAST.
    setting: str
    # The operator's fields, which are added to each request.
    extra_body: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)
    # Whether it is sent pictures. "on" also puts the main model ahead of the vision model.
    sees: Literal["auto", "on", "off"] = "auto"
    # False for a vision model that only describes photos, for the main model to answer.
    answers: bool = True

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.api_key or 'none'}"}

    def complaint(self, status: int | None) -> str:
        """One sentence on an HTTP status, or on getting no response at all."""
        if status is None:
            return f"The model server at {self.setting}_BASE_URL does not answer."
        if status in (401, 403):
            return f"The model server refuses {self.setting}_API_KEY."
        if status in (400, 404, 405, 422):
            return (
                f"The model server answers HTTP {status}, so check {self.setting}_MODEL and "
                f"{self.setting}_BASE_URL (which usually ends in /v1)."
            )
        if status in (402, 429):
            return f"The account behind {self.setting}_API_KEY is out of credit or over its rate."
        return f"The model server at {self.setting}_BASE_URL fails with HTTP {status}."


def stands_in(endpoints: Mapping[Role, Endpoint], other: Role, role: Role) -> bool:
    """Whether it is worth giving up on a silent `role` to ask `other`."""
    if other not in ORDER[role][1:]:
        return False
    # If the fast model is slow to start, the main one on the same server will be no quicker.
    return other == "fallback" or endpoints[other].base_url != endpoints[role].base_url
