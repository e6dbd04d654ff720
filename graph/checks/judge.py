"""Asks a model about what the local checks could not settle."""

import json
from collections.abc import Sequence

from pydantic import BaseModel

from graph.checks.local import check_locally
from graph.checks.verdict import Verdict
from graph.models import Models


class Ruling(BaseModel):
    # First, so that a model looks for problems before it rules.
    problems: list[str] | None = None
    correct: bool
    sources: list[int | str] | None = None
    query: str | None = None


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
    return await appeal(models, local, question, answer, passages, computed, seconds)


async def appeal(
    models: Models,
    local: Verdict,
    question: str,
    answer: str,
    passages: Sequence[str],
    computed: Sequence[str] = (),
    seconds: float = 8,
) -> Verdict:
    """A judge's verdict on an answer that the local checks did not pass."""
    # Sent as JSON, so that text in a passage or answer cannot pose as another part of the case.
    case = {
        "question": question,
        "passages": {f"S{number}": text for number, text in enumerate(passages, 1)},
        "tool_results": list(computed),
        "answer": answer,
    }
    messages = [
        ("system", models.instructions("judge")),
        ("user", json.dumps(case, ensure_ascii=False)),
    ]
    ruling = await models.structured("fast", messages, Ruling, seconds)
    if ruling is None:
        return Verdict("unchecked", "", local.reasons, local.sources)
    if ruling.correct:
        named = {str(source).strip("[]Ss ") for source in ruling.sources or ()}
        sources = tuple(at for at in range(len(passages)) if str(at + 1) in named)
        return Verdict("passed", "judge", (), local.sources if ruling.sources is None else sources)
    problems = tuple(text.strip()[:300] for text in ruling.problems or () if text.strip())[:5]
    reasons = problems or local.reasons
    return Verdict("failed", "judge", reasons, (), (ruling.query or "").strip()[:200])
