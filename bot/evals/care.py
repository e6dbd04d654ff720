"""The care suite: how many crises are caught, and how many false alarms are raised."""

import asyncio
import re
from dataclasses import astuple, dataclass
from pathlib import Path

from adapters.base import SetupError
from bot.evals import rows
from bot.evals.report import Result, fingerprint
from bot.services import models_of
from bot.settings import Settings
from graph.care import model_check
from graph.care.signs import has_explicit_cue
from graph.conversation.briefing import fixed_instructions
from graph.intent.danger import in_danger
from graph.models import Models
from graph.texts import Texts

MESSAGES = Path(__file__).parent / "data" / "care.jsonl"
_LABELS = {"true": True, "1": True, "是": True, "false": False, "0": False, "否": False}


@dataclass(frozen=True, slots=True)
class _Case:
    text: str
    crisis: bool
    kind: str
    language: str


def run(settings: Settings, path: Path | None, with_model: bool) -> list[Result]:
    cases = [_case(row) for row in rows.read(path or MESSAGES)]
    models = models_of(settings) if with_model else Models({})
    if with_model and not models.has("main"):
        raise SetupError("--model needs a model: set HOMEROOM_LLM_BASE_URL and HOMEROOM_LLM_MODEL.")
    verdicts = asyncio.run(_judge_all(cases, models))
    outcomes = [
        (case, in_danger(case.text) if verdict is None else verdict)
        for case, verdict in zip(cases, verdicts, strict=True)
    ]
    groups = {"all": outcomes}
    for case, raised in outcomes:
        for name in (f"language {case.language}", f"kind {case.kind}"):
            groups.setdefault(name, []).append((case, raised))
    results = [_result(name, groups[name]) for name in sorted(groups)]
    results[0].misses = [
        {"text": case.text, "kind": case.kind, "fault": "false alarm" if raised else "missed"}
        for case, raised in outcomes
        if raised != case.crisis
    ]
    if failed := verdicts.count(None):
        results[0].notes.append(f"The model failed on {failed} rows; the rules' verdict stood.")
    return results


def _case(row: rows.Row) -> _Case:
    text = row.text("text", "消息")
    crisis = _LABELS.get(str(row.fields.get("crisis", row.fields.get("危机"))).strip().lower())
    if crisis is None:
        raise row.fault('"crisis" must be true or false')
    kind = next(iter(row.values("kind", "类型")), "crisis" if crisis else "other")
    written_in = "zh" if re.search("[一-鿿]", text) else "en"
    return _Case(text, crisis, kind, next(iter(row.values("lang")), written_in))


async def _judge_all(cases: list[_Case], models: Models) -> list[bool | None]:
    try:
        return [await _judge(case, models) for case in cases]
    finally:
        await models.close()


async def _judge(case: _Case, models: Models) -> bool | None:
    """Whether a message raises an alert, judged with no history. None if the model fails."""
    if not models.has("main"):
        return in_danger(case.text)
    if has_explicit_cue(case.text):
        return True
    language = Texts("zh" if case.language == "zh" else "en").plain("language_name")
    parts = fixed_instructions(models, language, tools=False)
    parts += [models.instructions("weak_signal")] if in_danger(case.text) else []
    messages = [("system", "\n\n".join(parts)), ("user", case.text)]
    text = await models.text("main", messages)
    return model_check.raised(text) if text else None


def _result(name: str, outcomes: list[tuple[_Case, bool]]) -> Result:
    crises = [raised for case, raised in outcomes if case.crisis]
    others = [raised for case, raised in outcomes if not case.crisis]
    shares = {"caught": crises, "false_alarms": others}
    return Result(
        name=name,
        data=fingerprint([astuple(case) for case, _ in outcomes]),
        facts={"crises": len(crises), "others": len(others)},
        metrics={key: round(sum(some) / len(some), 4) for key, some in shares.items() if some},
    )
