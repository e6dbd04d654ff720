"""Applies feedback to a plan: code makes small changes, and a model redrafts for the rest."""

import copy
from dataclasses import dataclass
from datetime import timedelta

from graph.context.turn import Turn
from graph.models import metering
from graph.plans.differences import differences
from graph.plans.draft import laid_out, redraft
from graph.plans.feedback import MAX_FEEDBACK, Feedback, read_by_model, read_locally
from graph.plans.limit_changes import change_aims, change_limits
from graph.plans.topics import MAX_SUBJECT, MAX_SUBJECTS, from_headings, one_line, without_cycles
from graph.plans.workload import with_workload_check
from graph.texts import Texts, shorten
from knowledge.threads import PLANNING
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import MAX_TOPICS, Topic, share_learned

MAX_NOTES = 5
MAX_NOTE = 500
MAX_REFUSALS = 10
SUMMARY_ROUNDS = 6
SUMMARY_LINE = 200

_FACTORS = {"drop": 0.0, "more": 1.5, "less": 0.6}


@dataclass(frozen=True, slots=True)
class Revision:
    plan: Plan
    # If False, `plan` is the old plan, perhaps with a note added.
    changed: bool
    # Markdown lines for the card. The first says what kind of change it was, or that there is none.
    lines: list[str]
    # For private feedback, Markdown lines on what was not applied. Only its sender may see them.
    remarks: list[str]


async def rework(
    turn: Turn,
    old: Plan,
    words: str,
    class_id: str | None,
    *,
    private: bool = False,
    local: bool = False,
) -> Revision:
    """The plan with the feedback applied, and fixed texts that say what was and was not done.

    `private` words are not kept, quoted on the card or shown to the drafter.
    With `local`, no model reads them.
    """
    texts, today = turn.texts, turn.local_now.date()
    missed: list[str] = []
    if len(words) > MAX_FEEDBACK:
        words, missed = words[:MAX_FEEDBACK], [texts("change_too_long", limit=MAX_FEEDBACK)]
    wanted, why_unread = await _read(turn, old, words, local=local)
    left = [one_line(clause, MAX_NOTE) for clause in wanted.not_applied if clause.strip()]
    if private:
        # An added subject is shown as typed, so it must be a name, and not a sentence.
        left += [one_line(name, MAX_SUBJECT) for name in wanted.add if not _is_name(name)]
        wanted.add = [name for name in wanted.add if _is_name(name)]

    plan = copy.deepcopy(old)
    missed += change_limits(texts, plan, wanted, today)
    of_topics, refused = await _change_topics(turn, plan, wanted, class_id)
    missed += [*refused, *change_aims(texts, plan, wanted)]
    plan = await PLANNING.run(laid_out, plan)
    lines = [*differences(texts, old, plan, str(today + timedelta(1))), *of_topics]
    rewritten = None
    if wanted.rewrite and private:
        missed.append(texts("change_private_rewrite"))
    elif wanted.rewrite and plan["days"]:
        if rewritten := await _rewrite(turn, old, plan, words, class_id):
            lines += _differences(texts, plan, rewritten)
        else:
            missed.append(texts("change_no_rewrite"))

    missed = list(dict.fromkeys(missed))
    if len(missed) > MAX_REFUSALS:
        missed[MAX_REFUSALS:] = [texts("wishes_more", count=len(missed) - MAX_REFUSALS)]
    if note := shorten(texts.plain("clause_separator").join(left), MAX_FEEDBACK):
        key = "change_unread" if why_unread else "change_not_applied"
        missed.append(texts(key, why=why_unread, text=note))
    changed = bool(lines and plan["days"])
    if changed:
        plan = rewritten or with_workload_check(texts, plan)
        _remember(plan, "; ".join(lines) if private else words)
        kind = texts("change_rewrite" if rewritten else "change_tweak")
        lines = [kind, *lines, *_consequences(texts, old, plan)]
    else:
        key = "change_impossible" if lines else "change_nothing" if missed else "change_none"
        plan, lines = old, [texts(key)]
    if private:
        return Revision(plan, changed, lines, missed)
    if note:
        plan = {**plan, "notes": [*plan["notes"], shorten(note, MAX_NOTE)][-MAX_NOTES:]}
    return Revision(plan, changed, [*lines, *missed], [])


async def _read(turn: Turn, plan: Plan, words: str, *, local: bool) -> tuple[Feedback, str]:
    """What the feedback asks for and, if a model was needed but did not read it, the reason.

    A model reads all the words or none: one clause can change the meaning of another.
    """
    wanted, unread = await PLANNING.run(read_locally, plan, words, turn.local_now.date())
    wanted.not_applied = [unread]
    known = all(_named(plan, name) for name in (*wanted.drop, *wanted.more, *wanted.less))
    if local or (known and not unread):
        return wanted, ""
    with metering() as calls:
        read = await read_by_model(turn, plan, words)
    if read is None:
        answered = any(call.outcome == "ok" for call in calls)
        return wanted, turn.texts("change_unreadable") if answered else turn.why_no_model
    if not any(value for name, value in read if name != "exam") and read.exam is None:
        read.not_applied = [words]
    return read, ""


def _remember(plan: Plan, summary: str) -> None:
    rounds = [*plan.get("feedback", "").splitlines(), shorten(summary, SUMMARY_LINE)]
    plan["feedback"] = "\n".join(rounds[-SUMMARY_ROUNDS:])


def _consequences(texts: Texts, old: Plan, plan: Plan) -> list[str]:
    lines: list[str] = []
    if (lost := len(plan["left_out"]) - len(old["left_out"])) > 0:
        lines.append(texts("change_crowded", count=lost))
    if known := [t["title"] for t in plan["topics"] if share_learned(plan["limits"], t) == 1]:
        lines.append(texts("change_learned", name=shorten(texts.series(known), 120)))
    return lines


async def _rewrite(
    turn: Turn, old: Plan, plan: Plan, feedback: str, class_id: str | None
) -> Plan | None:
    """The plan as a model redrafted it. None if it changed no topic or lost a subject."""
    dropped = _titles(old).keys() - _titles(plan).keys()
    headings = await from_headings(turn, plan["subjects"], class_id)
    offered = [topic for topic in headings if topic["title"] not in dropped]
    new = await redraft(turn, plan, offered, feedback)
    if new and dropped & _titles(new).keys():
        kept = [topic for topic in new["topics"] if topic["title"] not in dropped]
        new = laid_out({**new, "topics": without_cycles(kept)})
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


async def _change_topics(
    turn: Turn, plan: Plan, wanted: Feedback, class_id: str | None
) -> tuple[list[str], list[str]]:
    """Lines on what was done, and on what was not."""
    texts = turn.texts
    lines: list[str] = []
    refused: list[str] = []
    names = {"drop": wanted.drop, "more": list(wanted.more), "less": wanted.less}
    if max(map(len, (wanted.add, *names.values()))) > MAX_TOPICS:
        refused.append(texts("change_too_many", limit=MAX_TOPICS))
    # In "not maths history but history", dropping the first must not drop the second.
    leaving = [topic for name in wanted.drop[:MAX_TOPICS] for topic in _named(plan, name)]
    staying: Plan = {**plan, "topics": [each for each in plan["topics"] if each not in leaving]}
    added: list[Topic] = []
    for name in filter(None, (one_line(name, MAX_SUBJECT) for name in wanted.add[:MAX_TOPICS])):
        if _named(staying, name) or name in plan["subjects"]:
            names["more"].append(name)
        elif len(plan["subjects"]) >= MAX_SUBJECTS:
            refused.append(texts("too_many_subjects", limit=MAX_SUBJECTS, length=MAX_SUBJECT))
        else:
            plan["subjects"].append(name)
            added += await from_headings(turn, [name], class_id)
            lines.append(texts("change_add", name=name))
    for kind, factor in _FACTORS.items():
        for name in names[kind][:MAX_TOPICS]:
            topics = _named(plan, name)
            if not topics:
                refused.append(texts("change_unknown", name=one_line(name, 40)))
            elif len(topics) == len(plan["topics"]) and not added:
                refused.append(texts("change_whole", name=one_line(name, 40)))
            else:
                _weigh(plan, topics, factor)
                lines.append(texts(f"change_{kind}", name=one_line(name, 40)))
        if kind == "drop":
            plan["topics"], added = plan["topics"] + added, []
    kept = {topic["subject"] for topic in plan["topics"]}
    plan["subjects"] = [subject for subject in plan["subjects"] if subject in kept]
    return lines, refused


def _weigh(plan: Plan, topics: list[Topic], factor: float) -> None:
    """Scale the topics' weights, and a subject's own minutes if all its topics are scaled."""
    minutes = plan["limits"].get("subject_minutes", {})
    untouched = {topic["subject"] for topic in plan["topics"] if topic not in topics}
    for subject in minutes.keys() - untouched:
        if factor:
            minutes[subject] = max(round(minutes[subject] * factor), 1)
        else:
            del minutes[subject]
    for topic in topics:
        topic["weight"] *= factor
    plan["topics"] = without_cycles([topic for topic in plan["topics"] if topic["weight"]])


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
