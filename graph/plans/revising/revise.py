"""Applies feedback to a plan: code makes small changes, and a model redrafts for the rest."""

import copy
from dataclasses import dataclass
from datetime import timedelta

from graph.context.turn import Turn
from graph.models import metering
from graph.plans.drafting.differences import differences, lost_edits
from graph.plans.drafting.draft import redraft, with_subjects_drafted
from graph.plans.drafting.fit_question import limit_note
from graph.plans.drafting.goals import tells_present_mark
from graph.plans.drafting.topics import MAX_SUBJECT, from_headings, one_line, without_cycles
from graph.plans.drafting.workload import with_workload_check
from graph.plans.revising.feedback import MAX_FEEDBACK, Feedback, read_by_model, read_locally
from graph.plans.revising.limit_changes import Change
from graph.plans.revising.topic_changes import change_topics, topics_named
from graph.texts import Texts, shorten
from knowledge.threads import PLANNING
from memory.people import roster
from memory.people.roster import Class
from schedules.school_year.class_calendar import with_calendar_kept
from schedules.study_plans.manual_edits import laid_out
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Limits, Topic, share_learned, week_of

MAX_NOTES = 5
MAX_NOTE = 500
MAX_REFUSALS = 10
SUMMARY_ROUNDS = 6
SUMMARY_LINE = 200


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
    in_group: bool = False,
) -> Revision:
    """The plan with the feedback applied, and fixed texts that say what was and was not done.

    `private` words are not kept, quoted on the card or shown to the drafter.
    With `local`, no model reads them. `in_group` says that the plan is a group's, in case this
    flow runs in a private chat.
    """
    texts, today = turn.texts, turn.local_now.date()
    missed: list[str] = []
    if len(words) > MAX_FEEDBACK:
        words, missed = words[:MAX_FEEDBACK], [texts("change_too_long", limit=MAX_FEEDBACK)]
    group = await turn.services.database.read(roster.get_class, class_id) if class_id else None
    wanted, why_unread = await _read(turn, old, words, group, local=local)
    left = [one_line(clause, MAX_NOTE) for clause in wanted.not_applied if clause.strip()]
    if private:
        # An added subject is shown as typed, so it must be a name, and not a sentence.
        left += [one_line(name, MAX_SUBJECT) for name in wanted.add if not _is_name(name)]
        wanted.add = [name for name in wanted.add if _is_name(name)]
    if private and (in_group or not turn.chat.private):
        for marks in (each for each in wanted.marks.values() if each.present):
            marks.present = ""
            missed.append(texts("mark_stays_private"))
        for name in [name for name, aim in wanted.aims.items() if tells_present_mark(aim)]:
            del wanted.aims[name]
            missed.append(texts("mark_stays_private"))

    plan, tomorrow = copy.deepcopy(old), str(today + timedelta(1))
    of_topics, refused = await change_topics(turn, plan, wanted, class_id)
    change = Change(texts, plan, wanted, today)
    change.apply()
    missed += [*change.refused, *refused]
    notes = change.notes
    if plan["topics"] == old["topics"] and _same_days(old["limits"], plan["limits"], tomorrow):
        plan["limits"] = old["limits"]
    else:
        plan["limits"] = with_calendar_kept(plan["limits"], group, tomorrow)
        if "daily_limit" in plan["limits"] and not turn.student.options.get("daily_limit"):
            most = max(plan["limits"]["daily_limit"], plan["limits"]["minutes"])
            plan["limits"]["daily_limit"] = most
        plan = await PLANNING.run(laid_out, plan)
    lines = [*differences(texts, old, plan, tomorrow), *of_topics]
    rewritten, new_subjects = None, [s for s in plan["subjects"] if s not in old["subjects"]]
    if wanted.rewrite and private:
        missed.append(texts("change_private_rewrite"))
    elif wanted.rewrite and plan["days"]:
        rewritten = await _rewrite(turn, old, plan, words, class_id)
        missed += [] if rewritten else [texts("change_no_rewrite")]
    if rewritten:
        lines += _differences(texts, plan, rewritten)
    elif new_subjects and plan["days"] and not local:
        plan = await with_subjects_drafted(turn, plan, new_subjects)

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
        plan["unapplied"] = len(missed)
        lines = [kind, *lines, *notes, *_consequences(texts, old, plan)]
    else:
        key = "change_impossible" if lines else "change_nothing" if missed else "change_none"
        plan, lines = old, [texts(key)]
    if private:
        return Revision(plan, changed, lines, missed)
    if note:
        plan = {**plan, "notes": [*plan["notes"], shorten(note, MAX_NOTE)][-MAX_NOTES:]}
    return Revision(plan, changed, [*lines, *missed], [])


async def _read(
    turn: Turn, plan: Plan, words: str, group: Class | None, *, local: bool
) -> tuple[Feedback, str]:
    """What the feedback asks for and, if a model was needed but did not read it, the reason.

    A model reads all the words or none: one clause can change the meaning of another.
    """
    wanted, unread = await PLANNING.run(read_locally, plan, words, turn.local_now.date())
    wanted.not_applied = [unread]
    known = all(topics_named(plan, name) for name in (*wanted.drop, *wanted.more, *wanted.less))
    if local or (known and not unread):
        return wanted, ""
    with metering() as calls:
        read = await read_by_model(turn, plan, words, group)
    if read is None:
        answered = any(call.outcome == "ok" for call in calls)
        return wanted, turn.texts("change_unreadable") if answered else turn.why_no_model
    if read.asks_nothing:
        read.not_applied = [words]
    return read, ""


def _remember(plan: Plan, summary: str) -> None:
    rounds = [*plan.get("feedback", "").splitlines(), shorten(summary, SUMMARY_LINE)]
    plan["feedback"] = "\n".join(rounds[-SUMMARY_ROUNDS:])


def _same_days(old: Limits, new: Limits, tomorrow: str) -> bool:
    """Whether the limits differ only in a start that slipped to tomorrow."""
    return new == {**old, "start": max(old["start"], tomorrow)}


def _consequences(texts: Texts, old: Plan, plan: Plan) -> list[str]:
    if plan["days"] == old["days"]:
        return []
    lines = lost_edits(texts, old, plan)
    if week_of(plan["limits"]) != week_of(old["limits"]):
        lines += limit_note(texts, plan["limits"])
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


def _is_name(name: str) -> bool:
    return len(name.split()) <= 2 and len(name) <= (30 if name.isascii() else 6)


def _titles(plan: Plan) -> dict[str, Topic]:
    return {topic["title"]: topic for topic in plan["topics"]}
