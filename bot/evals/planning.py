"""The planning suite: asks for plans in plain sentences, and checks each against its request."""

import asyncio
import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from statistics import fmean
from zoneinfo import ZoneInfo

from bot.evals.harness import open_harness, tokens
from bot.evals.report import Result, fingerprint, percentile
from bot.settings import Settings
from knowledge.library import SAMPLE
from locales import LANGUAGES, catalogue
from schedules.study_plans import plan_store
from schedules.study_plans.plan_store import Plan

_SUBJECTS = {
    "en": ("calculus", "mechanics", "history", "Python", "chemistry"),
    "zh": ("微积分", "力学", "历史", "英语", "化学"),
}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True, slots=True)
class Request:
    language: str
    subjects: list[str]
    today: date
    end: date
    exam: bool
    minutes: int
    rest_days: list[int]
    blocked: list[date]

    @property
    def text(self) -> str:
        if self.language == "zh":
            parts = [
                "和".join(self.subjects),
                f"{self.end}考试" if self.exam else f"{self.end}前学完",
                f"每天{self.minutes}分钟",
                *(f"周{'一二三四五六日'[day]}休息" for day in self.rest_days),
                *(f"{day}没空" for day in self.blocked),
            ]
            return "，".join(parts)
        parts = [
            " and ".join(self.subjects),
            f"exam on {self.end}" if self.exam else f"by {self.end}",
            f"{self.minutes} minutes a day",
            *(f"{_WEEKDAYS[day]}s off" for day in self.rest_days),
            *(f"busy on {day}" for day in self.blocked),
        ]
        return ", ".join(parts)


def request(seed: int, today: date) -> Request:
    dice = random.Random(seed)
    language, span = dice.choice(("en", "zh")), dice.choice((5, 9, 14, 21, 30, 60, 120))
    return Request(
        language=language,
        subjects=dice.sample(_SUBJECTS[language], dice.randint(1, 3)),
        today=today,
        end=today + timedelta(span),
        exam=dice.random() < 0.6,
        minutes=dice.choice((20, 30, 45, 60, 90, 125, 180)),
        rest_days=dice.sample(range(7), dice.randint(0, 2)),
        blocked=[today + timedelta(n) for n in dice.sample(range(1, span), dice.randint(0, 1))],
    )


def checks(plan: Plan, asked: Request, busy: Mapping[str, int]) -> dict[str, bool]:
    """Whether each constraint is kept, from the calendar alone and not the plan's own limits."""
    spent: Counter[date] = Counter()
    first: dict[str, int] = {}
    work = [(date.fromisoformat(day["date"]), t) for day in plan["days"] for t in day["tasks"]]
    for position, (day, task) in enumerate(work):
        spent[day] += task["minutes"]
        if task["kind"] == "learn":
            first.setdefault(task["title"], position)
    last = asked.end - timedelta(asked.exam)
    taught = {task["subject"].casefold() for _, task in work}
    return {
        "minutes": all(0 < n <= asked.minutes - busy.get(str(d), 0) for d, n in spent.items()),
        "rest_days": not any(day.weekday() in asked.rest_days for day in spent),
        "blocked": spent.keys().isdisjoint(asked.blocked),
        "dates": all(asked.today < day <= last for day in spent),
        "subjects": taught == {subject.casefold() for subject in asked.subjects},
        "order": all(
            first.get(name, len(work)) < first[topic["title"]]
            for topic in plan["topics"]
            for name in topic.get("after", [])
            if topic["title"] in first
        ),
    }


def run(settings: Settings, count: int) -> list[Result]:
    return [asyncio.run(_measure(settings, count))]


async def _measure(settings: Settings, count: int) -> Result:
    judged, rounds, calls, waits = [], [], [], []
    misses: list[dict[str, str | int | None]] = []
    crowded = 0
    async with open_harness(settings) as stage:
        services = stage.app.services
        for path in sorted(SAMPLE.glob("*.md")):
            await services.library.ingest(path, None)
        for seed in range(count):
            today = datetime.fromtimestamp(services.clock.now(), ZoneInfo(services.timezone)).date()
            asked, person_id = request(seed, today), f"rehearsal:{seed}"
            seen = [await stage.say(str(seed), f"/plan {asked.text}")]
            options = seen[0].choices.options if seen[0].choices else ()
            if fewer := [n for n, label in enumerate(options, 1) if label in _labels("fit_fewer")]:
                seen.append(await stage.say(str(seed), str(fewer[0])))
            short = any(text.partition("{")[0] in seen[0].text for text in _labels("fit_short"))
            crowded += short
            if not (made := await services.database.read(plan_store.live, person_id)):
                if not short:
                    misses.append({"request": asked.text, "broke": "no plan"})
                continue
            judged.append(checks(made[0].plan, asked, {}))
            if broken := [name for name, kept in judged[-1].items() if not kept]:
                misses.append({"request": asked.text, "broke": ", ".join(broken)})
            rounds.append(made[0].plan.get("rounds", 0))
            calls.append([call for each in seen for call in each.calls if call.kind == "model"])
            waits.append(seen[-1].seconds)
    metrics = {}
    if judged:
        metrics = {f"kept_{name}": fmean(each[name] for each in judged) for name in judged[0]} | {
            "rounds": fmean(rounds),
            "calls": fmean(map(len, calls)),
            "tokens": fmean(map(tokens, calls)),
            "wait_p95_s": percentile(waits, 0.95),
        }
    notes = ["Shares and means are over the plans made. A goal that did not fit took fewer topics."]
    if "main" not in settings.endpoints():
        notes.append("No model is set, so topics came from headings and no AI review ran.")
    return Result(
        name="seeded requests",
        data=fingerprint([request(seed, date(2027, 1, 1)).text for seed in range(count)]),
        facts={"asked": count, "plans": len(judged), "did_not_fit": crowded, "faulty": len(misses)},
        metrics=metrics,
        notes=notes,
        misses=misses,
    )


def _labels(key: str) -> list[str]:
    return [catalogue(language)[key] for language in LANGUAGES]
