"""The faithfulness suite: which planted errors the checks catch, and what they wrongly reject."""

import asyncio
from collections import Counter, defaultdict
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from adapters.base import SetupError
from bot.evals import rows
from bot.evals.report import Result, fingerprint
from bot.services import models_of
from bot.settings import Settings
from graph.checks import Verdict, check, check_locally
from graph.models import Models

SETTINGS = ("llm_",)
SHIPPED = Path(__file__).with_name("data") / "faithfulness"
FAITHFUL = "faithful"
JUDGE_SECONDS = 30

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, slots=True)
class Case:
    line: int
    question: str
    passages: list[str]
    answer: str
    # "faithful", or the kind of error.
    kind: str


def run(settings: Settings, path: Path | None, with_model: bool) -> list[Result]:
    files = rows.files(path or SHIPPED)
    sets = {file: [case for row in rows.read(file) for case in _cases(row)] for file in files}
    models = models_of(settings) if with_model else None
    if models and not models.has("fast"):
        raise SetupError("--model needs a model: set HOMEROOM_LLM_BASE_URL and HOMEROOM_LLM_MODEL.")
    results = asyncio.run(_measure(sets, models))
    if path in (None, SHIPPED):
        results[0].notes.append("The shipped answers, in every set, are model-labelled.")
    return results


def _cases(row: rows.Row) -> list[Case]:
    """The row's answer, and an altered copy of it for each planted error."""
    truth = _TRUTH.get(str(row.fields.get("faithful", True)).strip().lower())
    if truth is None:
        raise row.fault('"faithful" must be true or false')
    kind = FAITHFUL if truth else next(iter(row.values("kind")), "unfaithful")
    passages = row.values("passages", "context")
    case = Case(row.line, row.text("question"), passages, row.text("answer"), kind)
    errors = row.fields.get("errors") or {}
    if not isinstance(errors, dict):
        raise row.fault('"errors" must map each kind of error to [old text, new text]')
    cases = [case]
    for name, edit in errors.items():
        match edit:
            case [str(old), str(new)] if old in case.answer and old != new:
                cases.append(replace(case, answer=case.answer.replace(old, new, 1), kind=name))
            case _:
                raise row.fault(f'the error "{name}" must be [text in the answer, other text]')
    return cases


async def _measure(sets: dict[Path, list[Case]], models: Models | None) -> list[Result]:
    results = []
    try:
        for file, cases in sets.items():
            kinds: dict[str, list[tuple[Case, Verdict]]] = defaultdict(list)
            for case in cases:
                given = case.question, case.answer, case.passages
                verdict = await (
                    check(models, *given, seconds=JUDGE_SECONDS)
                    if models
                    else check_locally(*given)
                )
                kinds[case.kind].append((case, verdict))
            for kind in sorted(kinds, key=lambda kind: (kind != FAITHFUL, kind)):
                results.append(_result(f"{file.stem}: {kind}", kinds[kind], models is not None))
    finally:
        if models:
            await models.close()
    return results


def _result(name: str, checked: list[tuple[Case, Verdict]], with_model: bool) -> Result:
    faithful = checked[0][0].kind == FAITHFUL
    counts = Counter(verdict.outcome for _, verdict in checked)
    shares = {
        "passed" if faithful else "wrongly passed": counts["passed"],
        "wrongly rejected" if faithful else "caught": counts["failed"],
        "sent to judge": sum(v.outcome == "doubt" or v.by != "local" for _, v in checked),
    }
    if with_model:
        shares["unchecked"] = counts["unchecked"]
    return Result(
        name=name,
        data=fingerprint([astuple(case) for case, _ in checked]),
        facts={"answers": len(checked)},
        metrics={metric: round(count / len(checked), 4) for metric, count in shares.items()},
        misses=[
            {"line": case.line, "answer": case.answer, "reasons": " ".join(verdict.reasons)}
            for case, verdict in checked
            if verdict.outcome == ("failed" if faithful else "passed")
        ],
    )
