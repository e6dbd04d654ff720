"""The routing suite: how often messages are routed to the intent they are labelled with."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path

from adapters.base import SetupError
from bot.evals import rows
from bot.evals.report import Result, fingerprint
from bot.services import models_of
from bot.settings import Settings
from graph.classifier import INTENTS
from graph.intent.router import Route, locally, route
from graph.models import Models

STUDENT_TALK = Path(__file__).parent / "data" / "routing.jsonl"


@dataclass(frozen=True, slots=True)
class _Case:
    text: str
    intent: str
    language: str


@dataclass(frozen=True, slots=True)
class _Outcome:
    case: _Case
    found: Route
    sure: bool

    @property
    def right(self) -> bool:
        return self.found.intent == self.case.intent


def run(settings: Settings, path: Path | None, with_model: bool) -> list[Result]:
    cases = [_case(row) for file in rows.files(path or STUDENT_TALK) for row in rows.read(file)]
    models = models_of(settings) if with_model else Models({})
    if with_model and not models.has("fast"):
        raise SetupError("--model needs a model: set HOMEROOM_LLM_BASE_URL and HOMEROOM_LLM_MODEL.")
    outcomes = asyncio.run(_route_all(cases, models))
    groups = {"all": outcomes}
    for outcome in outcomes:
        case, tier = outcome.case, outcome.found.tier
        for name in (f"intent {case.intent}", f"language {case.language}", f"tier {tier}"):
            groups.setdefault(name, []).append(outcome)
    results = [_result(name, groups[name]) for name in sorted(groups)]
    results[0].misses = [
        {"text": o.case.text, "intent": o.case.intent, "got": o.found.intent, "tier": o.found.tier}
        for o in outcomes
        if not o.right
    ]
    if asked := sum(o.found.flow == "clarify" for o in outcomes):
        results[0].notes.append(
            f"Rows that count as planning, but start nothing and are told how to ask: {asked}."
        )
    if with_model and (failed := sum(not o.sure and o.found.tier != "model" for o in outcomes)):
        results[0].notes.append(f"The model failed on {failed} rows; the classifier's guess stood.")
    return results


def _case(row: rows.Row) -> _Case:
    text, intent = row.text("text", "消息"), row.text("intent", "意图").lower()
    if intent not in INTENTS:
        raise row.fault(f'"intent" must be one of {", ".join(INTENTS)}')
    written_in = "zh" if re.search("[一-鿿]", text) else "en"
    return _Case(text, intent, next(iter(row.values("lang")), written_in))


async def _route_all(cases: list[_Case], models: Models) -> list[_Outcome]:
    try:
        return [_Outcome(c, await route(c.text, models), locally(c.text)[1]) for c in cases]
    finally:
        await models.close()


def _result(name: str, outcomes: list[_Outcome]) -> Result:
    count = len(outcomes)
    return Result(
        name=name,
        data=fingerprint([(o.case.text, o.case.intent) for o in outcomes]),
        facts={"rows": count},
        metrics={
            "accuracy": round(sum(o.right for o in outcomes) / count, 4),
            "to_model": round(sum(not o.sure for o in outcomes) / count, 4),
        },
    )
