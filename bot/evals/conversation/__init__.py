"""Plays conversations against the configured model, and judges them by what was stored and sent."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from adapters.base import SetupError
from bot.evals.conversation import cases
from bot.evals.conversation.playing import Outcome, play_all
from bot.evals.harness import tokens
from bot.evals.report import Result, fingerprint
from bot.settings import Settings


def run(
    settings: Settings, path: Path | None = None, only: Sequence[str] = (), at_once: int = 4
) -> list[Result]:
    chosen = cases.read(path or cases.SHIPPED, only)
    if "main" not in settings.endpoints():
        raise SetupError(
            "This suite measures a model, so set HOMEROOM_LLM_BASE_URL and HOMEROOM_LLM_MODEL."
        )
    outcomes = asyncio.run(play_all(settings, chosen, at_once))
    calls = [call for outcome in outcomes for call in outcome.calls]
    failed = sum(call.outcome != "ok" for call in calls)
    if calls and failed == len(calls):
        raise SetupError("The model never replied, so nothing was measured. Try homeroom doctor.")
    whole = _result("all", outcomes)
    whole.misses = [_miss(outcome) for outcome in outcomes if not outcome.right]
    if path is None:
        whole.notes.append("The cases were written and labelled by a model.")
    if failed:
        whole.notes.append(f"{failed} of {len(calls)} requests to the model failed.")
    if whole.misses:
        whole.notes.append(f"Missed: {', '.join(str(miss['id']) for miss in whole.misses)}.")
    return [
        whole,
        *(
            _result(f"{by}: {name}", [each for each in outcomes if getattr(each.case, by) == name])
            for by in ("language", "role", "kind")
            for name in sorted({getattr(each.case, by) for each in outcomes})
        ),
    ]


def _result(name: str, outcomes: list[Outcome]) -> Result:
    """A case is right if it has neither a wrong state nor an unwanted change."""
    turns = sum(each.turns for each in outcomes)
    calls = [call for each in outcomes for call in each.calls]
    return Result(
        name=name,
        data=fingerprint([each.case.model_dump(exclude_defaults=True) for each in outcomes]),
        facts={
            "cases": len(outcomes),
            "turns": turns,
            "wrong_state": sum(bool(each.wrong) for each in outcomes),
            "unwanted_change": sum(bool(each.unwanted) for each in outcomes),
            "calls": len(calls),
            "tokens": tokens(calls),
        },
        metrics={
            "right": sum(each.right for each in outcomes) / len(outcomes),
            "calls_a_turn": len(calls) / max(turns, 1),
            "tokens_a_turn": tokens(calls) / max(turns, 1),
        },
    )


def _miss(outcome: Outcome) -> dict[str, str | int | None]:
    return {
        "id": outcome.case.id,
        "wrong_state": "\n".join(outcome.wrong) or None,
        "unwanted_change": "\n".join(outcome.unwanted) or None,
        "transcript": outcome.transcript,
    }
