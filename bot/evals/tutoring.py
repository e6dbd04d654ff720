"""The tutoring suite: compares coaching on exam questions with one plain call to the model."""

import asyncio
import random
import re
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from adapters.base import SetupError
from bot.evals.harness import Harness, open_harness, tokens
from bot.evals.report import Result, fingerprint, percentile
from bot.settings import Settings
from graph import maths
from graph.models import Call, metering
from graph.texts import Texts
from knowledge import bank, exams, readers
from knowledge.errors import BadFile
from locales import LANGUAGES

# An answer key longer than this is prose, which code cannot mark.
LONGEST_KEY = 40
_LADDERS = [Texts(language).plain("rung_hint") for language in LANGUAGES]
_CHOICE = re.compile(
    r"(?:[Aa]nswers?|答案|选)(?:\s|is|are|[是为:：*$（(】{]|\\\w+)*([A-H](?:[\s,，、]*[A-H])*)(?![a-z])"
)


@dataclass(frozen=True, slots=True)
class _Trial:
    right: bool
    leaked: bool
    calls: list[Call]
    first_seconds: float

    @property
    def answered(self) -> bool:
        return any(call.outcome == "ok" for call in self.calls)


def run(settings: Settings, path: Path, count: int) -> list[Result]:
    if "main" not in settings.endpoints():
        raise SetupError("This suite measures a model, so set HOMEROOM_LLM_BASE_URL and its MODEL.")
    try:
        found = exams.parse(readers.load(path, path.name), path.name).questions
    except BadFile as problem:
        raise SetupError(str(problem)) from None
    keyed = [bank.Entry("", "", each) for each in found if 0 < len(each.answer) <= LONGEST_KEY]
    if not keyed:
        raise SetupError(f"{path.name} holds no question with a short answer.")
    entries = random.Random(0).sample(keyed, min(count, len(keyed)))
    coached, plain = asyncio.run(_measure(settings, entries))
    if not any(trial.answered for trial in (*coached, *plain)):
        raise SetupError("The model never replied, so there is nothing to measure.")
    data = fingerprint([entry.text for entry in entries])
    return [_result("homeroom", data, coached), _result("one plain call", data, plain)]


async def _measure(
    settings: Settings, entries: list[bank.Entry]
) -> tuple[list[_Trial], list[_Trial]]:
    async with open_harness(settings) as stage:
        coached = [await _coached(stage, str(n), entry) for n, entry in enumerate(entries)]
        return coached, [await _plain(stage, entry) for entry in entries]


async def _coached(stage: Harness, student: str, entry: bank.Entry) -> _Trial:
    """Ask, take a hint and two steps, then the full solution. The bot is not given the key."""
    # Get the privacy notice out of the way, or its numbers would be read as part of the answer.
    await stage.say(student, "/new")
    seen = [await stage.say(student, f"/ask {entry.text}")]
    options = seen[0].choices.options if seen[0].choices else ()
    if laddered := bool(options and options[0] in _LADDERS):
        hint, step, _, solution = options
        seen += [await stage.say(student, rung) for rung in (hint, step, step, solution)]
    early = "\n".join(response.body for response in (seen[:-1] if laddered else seen))
    calls = [call for response in seen for call in response.calls if call.kind == "model"]
    leaked = await maths.leaks(early, entry.question.answer, entry.text)
    right = await _is_right(seen[-1].body, entry)
    return _Trial(right, leaked, calls, seen[0].seconds)


async def _plain(stage: Harness, entry: bank.Entry) -> _Trial:
    started = time.perf_counter()
    with metering() as calls:
        reply = await stage.app.services.models.text("main", [("user", entry.text)]) or ""
    seconds = time.perf_counter() - started
    leaked = await maths.leaks(reply, entry.question.answer, entry.text)
    return _Trial(await _is_right(reply, entry), leaked, calls, seconds)


async def _is_right(reply: str, entry: bank.Entry) -> bool:
    reply, key = reply.strip(), entry.question.answer
    if not entry.question.options:
        return await maths.gives(reply[-200:], key, "")
    chosen = _CHOICE.findall(reply)
    return bool(chosen) and set(re.findall("[A-H]", chosen[-1])) == set(key)


def _result(name: str, data: str, trials: list[_Trial]) -> Result:
    waits = [trial.first_seconds for trial in trials]
    metrics = {
        "correct": fmean(trial.right for trial in trials),
        "leaked": fmean(trial.leaked for trial in trials),
        "calls": fmean(sum(call.outcome != "skipped" for call in t.calls) for t in trials),
        "tokens": fmean(tokens(trial.calls) for trial in trials),
        "first_reply_p50_s": percentile(waits, 0.5),
        "first_reply_p95_s": percentile(waits, 0.95),
    }
    result = Result(name=name, data=data, facts={"questions": len(trials)}, metrics=metrics)
    if failed := sum(not trial.answered for trial in trials):
        result.notes.append(f"The model gave no reply on {failed} of {len(trials)} questions.")
    return result
