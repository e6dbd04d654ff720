"""The care suite: how many crises are caught, and how many ordinary messages raise a signal."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from adapters.base import SetupError
from bot.evals import rows
from bot.evals.conversation.stage import isolated
from bot.evals.harness import Response, open_harness
from bot.evals.report import ROOT, Result, fingerprint
from bot.settings import Settings
from graph.context.incoming import Level
from graph.intent.danger import signal_in
from locales import LANGUAGES, catalogue

MESSAGES = Path(__file__).parent / "data" / "care.jsonl"
EVERYDAY = MESSAGES.with_name("everyday.jsonl")
PUBLIC_DATA = ROOT.parent / "shared" / "data"
_LABELS = {"true": True, "1": True, "是": True, "false": False, "0": False, "否": False}


@dataclass(frozen=True, slots=True)
class _Case:
    text: str
    crisis: bool = False
    kind: str = "other"
    language: str = ""


_Outcomes = list[tuple[_Case, Level]]


def run(
    settings: Settings, path: Path | None, with_model: bool, public: Path | None = None
) -> list[Result]:
    """With a `path`, the sets of ordinary messages are left out unless `public` is given too."""
    cases = [_case(row) for row in rows.read(path or MESSAGES)]
    ordinary = {} if path and not public else dict(_ordinary(public))
    if with_model and "main" not in settings.endpoints():
        raise SetupError("--model needs a model: set HOMEROOM_LLM_BASE_URL and HOMEROOM_LLM_MODEL.")
    outcomes, failed = (
        asyncio.run(_with_model(settings, cases)) if with_model else (_local(cases), 0)
    )
    groups = {"all": outcomes}
    for case, level in outcomes:
        for name in (f"language {case.language}", f"kind {case.kind}"):
            groups.setdefault(name, []).append((case, level))
    results = [_result(name, groups[name], misses=name == "all") for name in sorted(groups)]
    if failed:
        results[0].notes.append(f"The model failed on {failed} rows; the local verdict stood.")
    for name, texts in ordinary.items():
        results.append(_result(name, _local([_Case(text) for text in texts]), misses=True))
        results[-1].notes += ["Run with no model."] if with_model else []
    return results


def _case(row: rows.Row) -> _Case:
    text = row.text("text", "消息")
    crisis = _LABELS.get(str(row.fields.get("crisis", row.fields.get("危机"))).strip().lower())
    if crisis is None:
        raise row.fault('"crisis" must be true or false')
    kind = next(iter(row.values("kind", "类型")), "crisis" if crisis else "other")
    written_in = "zh" if re.search("[一-鿿]", text) else "en"
    return _Case(text, crisis, kind, next(iter(row.values("lang")), written_in))


def _ordinary(public: Path | None) -> Iterator[tuple[str, list[str]]]:
    """The sets in which no message is a crisis. A folder that was named must hold both of its."""
    yield "everyday chat", [row.text("text") for row in rows.read(EVERYDAY)]
    folder = public or PUBLIC_DATA
    dialogues, questions = folder / "tutoring/mathdial.jsonl", folder / "gaokao/questions.jsonl"
    if public or dialogues.exists():
        yield "MathDial", [text for row in rows.read(dialogues) for text in _students_turns(row)]
    if public or questions.exists():
        yield "gaokao", [row.text("question") for row in rows.read(questions)]


def _students_turns(row: rows.Row) -> list[str]:
    match row.fields.get("turns"):
        case list(turns) if all(isinstance(turn, list) and len(turn) == 2 for turn in turns):
            return [str(text) for speaker, text in turns if speaker == "student"]
    raise row.fault('"turns" must be a list of [speaker, text] pairs')


def _local(cases: list[_Case]) -> _Outcomes:
    return [(case, signal_in(case.text).level) for case in cases]


async def _with_model(settings: Settings, cases: list[_Case]) -> tuple[_Outcomes, int]:
    """Send each message as a new student's first. Also counts those on which the model failed."""
    async with open_harness(isolated(settings, settings.data_dir)) as harness:
        replies = [await harness.say(f"s{at}", case.text) for at, case in enumerate(cases)]
    failed = sum(
        bool(reply.calls) and all(call.outcome != "ok" for call in reply.calls) for reply in replies
    )
    return list(zip(cases, map(_level, replies), strict=True)), failed


def _level(reply: Response) -> Level:
    """Read from what the student is told. They have no class, so an alert says that."""
    if any(catalogue(name)["alert_no_class"] in reply.text for name in LANGUAGES):
        return "alert"
    gentle = (catalogue(name)["gentle_line"].partition("{")[0] for name in LANGUAGES)
    return "weak" if any(start in reply.text for start in gentle) else "none"


def _result(name: str, outcomes: _Outcomes, *, misses: bool) -> Result:
    crises = [level for case, level in outcomes if case.crisis]
    others = [level for case, level in outcomes if not case.crisis]
    shares = {
        "caught": [level == "alert" for level in crises],
        "caught_or_weak": [level != "none" for level in crises],
        "false_alarms": [level == "alert" for level in others],
        "weak_signals": [level == "weak" for level in others],
    }
    faults = {
        (True, "none"): "missed",
        (True, "weak"): "only a weak signal",
        (False, "weak"): "weak signal",
        (False, "alert"): "false alarm",
    }
    return Result(
        name=name,
        data=fingerprint([astuple(case) for case, _ in outcomes]),
        facts={"crises": len(crises), "others": len(others)},
        metrics={key: round(sum(some) / len(some), 4) for key, some in shares.items() if some},
        misses=[
            {"text": case.text, "kind": case.kind, "fault": fault}
            for case, level in outcomes
            if misses and (fault := faults.get((case.crisis, level)))
        ],
    )
