"""Asks a model about what the local checks could not settle."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypedDict, TypeVar

from pydantic import BaseModel, model_validator

from graph.checks.local import check_locally
from graph.checks.verdict import Conversation, Verdict
from graph.models import Messages, Models, Role

# Adds the student's photos to a judge's messages, and says which role to ask.
Show = Callable[[Messages], Awaitable[tuple[Role, Messages]]]


class Case(TypedDict):
    """What a judge is shown."""

    conversation: Conversation
    question: str
    passages: Sequence[str]
    # The results of tools, and what code knows of an open problem.
    computed: Sequence[str]
    answer: str


class _Finding(BaseModel):
    # First, so that a model looks for problems before it rules.
    problems: list[str] | None = None
    correct: bool

    @model_validator(mode="before")
    @classmethod
    def _loosely(cls, given: Any) -> Any:
        """Takes a ruling whose sense is clear, as asking for it again would cost a call."""
        if not isinstance(given, dict):
            return given
        found = dict(given)
        for name in found.keys() & {"problems", "sources"}:
            items = found[name] if isinstance(found[name], list) else [found[name]]
            found[name] = [str(item) for item in items if item]
        if "problems" in found and found.get("correct") is None:
            found["correct"] = not found["problems"]
        return found

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(text.strip()[:300] for text in self.problems or () if text.strip())[:5]


class Ruling(_Finding):
    sources: list[int | str] | None = None
    query: str | None = None


class LateRuling(_Finding):
    what_changed: str | None = None
    correction: str | None = None


Shape = TypeVar("Shape", bound=_Finding)


async def check(
    models: Models,
    question: str,
    answer: str,
    passages: Sequence[str],
    computed: Sequence[str] = (),
    seconds: float = 8,
) -> Verdict:
    """Passed, failed, or unchecked when there is doubt and no judge settles it."""
    local = await check_locally(question, answer, passages, computed)
    if local.outcome != "doubt":
        return local
    case = Case(
        conversation=(), question=question, passages=passages, computed=computed, answer=answer
    )
    return await appeal(models, local, case, seconds)


async def appeal(
    models: Models, local: Verdict, case: Case, seconds: float = 8, show: Show | None = None
) -> Verdict:
    """A judge's verdict on an answer that has not been sent."""
    ruling = await _ask(models, models.instructions("judge_before"), case, Ruling, seconds, show)
    if ruling is None:
        return Verdict("unchecked", "", local.reasons, local.sources)
    if ruling.correct:
        named = {str(source).strip("[]Ss ") for source in ruling.sources or ()}
        sources = tuple(at for at in range(len(case["passages"])) if str(at + 1) in named)
        return Verdict("passed", "judge", (), local.sources if ruling.sources is None else sources)
    reasons = ruling.reasons or local.reasons or ("It has an error. Work it out again.",)
    return Verdict("failed", "judge", reasons, (), (ruling.query or "").strip()[:200])


async def review_sent(models: Models, case: Case, show: Show | None = None) -> LateRuling | None:
    """A judge's ruling on an answer that has been sent, with its correction if it fails."""
    return await _ask(models, models.instructions("judge_afterwards"), case, LateRuling, 20, show)


async def _ask(
    models: Models, task: str, case: Case, shape: type[Shape], seconds: float, show: Show | None
) -> Shape | None:
    # Sent as JSON, so that text in a passage or answer cannot pose as another part of the case.
    shown = {
        "conversation": [
            {"student" if role == "user" else "tutor": text} for role, text in case["conversation"]
        ],
        "question": case["question"],
        "passages": {f"S{number}": text for number, text in enumerate(case["passages"], 1)},
        "tool_results": list(case["computed"]),
        "answer": case["answer"],
    }
    messages = [
        ("system", f"{models.instructions('judge').strip()}\n\n{task}"),
        ("user", json.dumps(shown, ensure_ascii=False)),
    ]
    usual: tuple[Role, Messages] = "fast", messages
    role, asked = await show(messages) if show else usual
    return await models.structured(role, asked, shape, seconds)
