"""Feedback on a plan: a tweak that code applies, or a rewrite through the loop."""

import asyncio
import copy
from datetime import date, timedelta

from pydantic import BaseModel

from graph.drafting.loop import laid_out, redraft
from graph.drafting.topics import MAX_SUBJECT, MAX_SUBJECTS, from_headings, one_line, untangled
from graph.drafting.workload import rechecked
from graph.texts import Texts, shorten
from graph.turn import Turn
from schedules.plans import Plan
from schedules.requests import Changes, read_changes
from schedules.terms import MAX_DAYS, MAX_MINUTES, MIN_MINUTES, Topic, share_learned

MAX_NOTES = 5
MAX_NOTE = 500
MAX_FEEDBACK = 2000
SUMMARY_ROUNDS = 6
SUMMARY_LINE = 200

_FACTORS = {"drop": 0.0, "more": 1.5, "less": 0.6}


class _Wanted(BaseModel):
    rewrite: bool = False
    add: list[str] = []
    drop: list[str] = []
    more: list[str] = []
    less: list[str] = []


async def revise(
    turn: Turn, old: Plan, feedback: str, class_id: str | None, *, private: bool = False
) -> tuple[Plan, list[str]]:
    """The plan with the feedback applied, and lines on what was done. The first names its kind.

    `private` words reach no model, and are neither kept nor quoted.
    """
    texts, today = turn.texts, turn.local_now.date()
    plan = copy.deepcopy(old)
    limits = plan["limits"]
    changes = read_changes(feedback, today, limits["minutes"], date.fromisoformat(limits["end"]))
    lines = _change_limits(turn, plan, changes)
    limits["start"] = max(limits["start"], str(today + timedelta(1)))
    wanted = _Wanted(**{kind: list(getattr(changes, kind)) for kind in ("add", *_FACTORS)})
    if private:
        # An added subject is shown as typed, so it must be a name, and not a sentence.
        wanted.add = [name for name in wanted.add if _is_name(name)]
    applied, unknown = await _change_topics(turn, plan, wanted, class_id)
    lines += applied
    plan = await asyncio.to_thread(laid_out, plan)
    rewritten = None
    if private:
        if changes.unread or unknown or len(wanted.add) < len(changes.add):
            if not lines:
                return old, [texts("change_private")]
            lines.append(texts("change_private"))
    elif plan["days"] and (changes.unread or unknown):
        rest = "; ".join(filter(None, [changes.unread, *(" ".join(each) for each in unknown)]))
        proposed = await _classify(turn, plan, rest)
        applied = []
        if proposed and proposed.rewrite:
            rewritten = await _rewrite(turn, old, plan, feedback, class_id)
        elif proposed:
            applied, _ = await _change_topics(turn, plan, proposed, class_id)
            plan = await asyncio.to_thread(laid_out, plan)
        if rewritten:
            lines += _differences(texts, plan, rewritten)
        elif applied:
            lines += applied
        else:
            lines += [texts("change_unknown", name=shorten(name, 40)) for _, name in unknown]
            if changes.unread:
                plan["notes"] = [*plan["notes"], shorten(changes.unread, MAX_NOTE)][-MAX_NOTES:]
                lines.append(texts("change_noted"))
    plan = rewritten or rechecked(texts, plan)
    if not plan["days"]:
        return old, [texts("change_impossible")]
    if not lines:
        return old, [texts("change_none")]
    if (lost := len(plan["left_out"]) - len(old["left_out"])) > 0:
        lines.append(texts("change_crowded", count=lost))
    summary = shorten("; ".join(lines) if private else feedback, SUMMARY_LINE)
    rounds = [*old.get("feedback", "").splitlines(), summary]
    plan["feedback"] = "\n".join(rounds[-SUMMARY_ROUNDS:])
    if known := [t["title"] for t in plan["topics"] if share_learned(limits, t) == 1]:
        lines.append(texts("change_learned", name=shorten(texts.series(known), 120)))
    return plan, [texts("change_rewrite" if rewritten else "change_tweak"), *lines]


async def _classify(turn: Turn, plan: Plan, words: str) -> _Wanted | None:
    names = "\n".join(f"- {topic['subject']}: {topic['title']}" for topic in plan["topics"])
    task = turn.instructions("changes", topics=names)
    messages = [("system", task), ("user", words[:MAX_FEEDBACK])]
    return await turn.services.models.structured("main", messages, _Wanted)


async def _rewrite(
    turn: Turn, old: Plan, plan: Plan, feedback: str, class_id: str | None
) -> Plan | None:
    """None unless a model really changed something."""
    dropped = _titles(old).keys() - _titles(plan).keys()
    headings = await from_headings(turn, plan["subjects"], class_id)
    offered = [topic for topic in headings if topic["title"] not in dropped]
    new = await redraft(turn, plan, offered, feedback[:MAX_FEEDBACK])
    if new and dropped & _titles(new).keys():
        kept = [topic for topic in new["topics"] if topic["title"] not in dropped]
        new = laid_out({**new, "topics": untangled(kept)})
    whole = new and {topic["subject"] for topic in new["topics"]} == {*plan["subjects"]}
    return new if new and whole and new["topics"] != plan["topics"] else None


def _differences(texts: Texts, old: Plan, new: Plan) -> list[str]:
    before, after = _titles(old), _titles(new)
    found = {
        "change_add": [title for title in after if title not in before],
        "change_drop": [title for title in before if title not in after],
        "change_reworked": [t for t in after if before.get(t, after[t]) != after[t]],
    }
    lines: list[str] = [
        texts(key, name=shorten(texts.series(titles), 120))
        for key, titles in found.items()
        if titles
    ]
    return lines or [texts("change_order")]


def _change_limits(turn: Turn, plan: Plan, changes: Changes) -> list[str]:
    texts, limits = turn.texts, plan["limits"]
    lines: list[str] = []
    if changes.minutes is not None and not MIN_MINUTES <= changes.minutes <= MAX_MINUTES:
        lines.append(texts("minutes_range", low=MIN_MINUTES, high=MAX_MINUTES))
    elif changes.minutes and changes.minutes != limits["minutes"]:
        lines.append(texts("change_minutes", old=limits["minutes"], new=changes.minutes))
        limits["minutes"] = changes.minutes
    if (
        changes.start
        and changes.start > turn.local_now.date()
        and str(changes.start) != limits["start"]
    ):
        lines.append(texts("change_start", date=changes.start))
        limits["start"] = str(changes.start)
    if changes.end and (changes.end - turn.local_now.date()).days > MAX_DAYS:
        lines.append(texts("date_far", date=changes.end, limit=MAX_DAYS))
    elif changes.end and str(changes.end) != limits["end"]:
        lines.append(texts("change_end", old=limits["end"], new=changes.end))
        limits["end"] = str(changes.end)
    rest_days = sorted({*limits["rest_days"], *changes.rest_days} - {*changes.study_days})
    if rest_days != limits["rest_days"]:
        days = texts.series(map(texts.weekday, rest_days)) or texts.plain("none")
        lines.append(texts("change_rest", days=days))
        limits["rest_days"] = rest_days
    if blocked := {*map(str, changes.blocked)} - {*limits["blocked"]}:
        limits["blocked"] = sorted({*limits["blocked"], *blocked})
        lines.append(texts("change_blocked", count=len(blocked)))
    if changes.remind_at and changes.remind_at != plan["remind_at"]:
        lines.append(texts("change_time", old=plan["remind_at"], new=changes.remind_at))
        plan["remind_at"] = changes.remind_at
    return lines


async def _change_topics(
    turn: Turn, plan: Plan, wanted: _Wanted, class_id: str | None
) -> tuple[list[str], list[tuple[str, str]]]:
    """Lines on what was done, and each change whose name is not in the plan."""
    texts = turn.texts
    lines: list[str] = []
    unknown = []
    names = {"drop": wanted.drop, "more": list(wanted.more), "less": wanted.less}
    for name in filter(None, (one_line(name, MAX_SUBJECT) for name in wanted.add[:MAX_SUBJECTS])):
        if _named(plan, name):
            names["more"].append(name)
        elif len(plan["subjects"]) >= MAX_SUBJECTS:
            lines.append(texts("too_many_subjects", limit=MAX_SUBJECTS, length=MAX_SUBJECT))
        else:
            plan["subjects"].append(name)
            plan["topics"] += await from_headings(turn, [name], class_id)
            lines.append(texts("change_add", name=name))
    for kind, factor in _FACTORS.items():
        for name in names[kind][:MAX_SUBJECTS]:
            topics = _named(plan, name)
            if not topics:
                unknown.append((kind, name))
            elif len(topics) == len(plan["topics"]):
                lines.append(texts("change_whole", name=shorten(name, 40)))
            else:
                for topic in topics:
                    topic["weight"] *= factor
                plan["topics"] = untangled([topic for topic in plan["topics"] if topic["weight"]])
                lines.append(texts(f"change_{kind}", name=shorten(name, 40)))
    kept = {topic["subject"] for topic in plan["topics"]}
    plan["subjects"] = [subject for subject in plan["subjects"] if subject in kept]
    return lines, unknown


def _is_name(name: str) -> bool:
    return len(name.split()) <= 2 and len(name) <= (30 if name.isascii() else 6)


def _titles(plan: Plan) -> dict[str, Topic]:
    return {topic["title"]: topic for topic in plan["topics"]}


def _named(plan: Plan, name: str) -> list[Topic]:
    """The topics of the subject with this name, or else those with it in their title."""
    word = name.strip().casefold().removesuffix("s")
    topics = plan["topics"] if word else []
    return [topic for topic in topics if word in topic["subject"].casefold()] or [
        topic for topic in topics if word in topic["title"].casefold()
    ]
