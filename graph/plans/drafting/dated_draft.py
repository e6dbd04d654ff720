"""Turns a complete request into a draft with dated days, or asks how to make it fit."""

import asyncio
from datetime import date, timedelta
from typing import Literal, TypeVar

from langgraph.types import Command

from graph.context.classes import guest_group
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.plans.drafting.differences import differences, lost_edits
from graph.plans.drafting.draft import first_draft
from graph.plans.drafting.draft_context import personal_limits
from graph.plans.drafting.exam_dates import with_exams
from graph.plans.drafting.fit_question import FEWER, limit_note, ways_to_fit
from graph.plans.drafting.goals import honoured, named
from graph.plans.drafting.rest_day import rest_day_hint, rest_day_note
from graph.plans.drafting.topics import from_headings
from graph.plans.drafting.workload import with_workload_check
from graph.plans.state import PlanState, Wishes
from graph.texts import Markdown
from knowledge.threads import PLANNING
from memory.people.roster import Class
from schedules.school_year.class_calendar import with_calendar
from schedules.study_plans import feasibility, plan_store
from schedules.study_plans.layout import free_minutes
from schedules.study_plans.manual_edits import laid_out
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import (
    MAX_TOPICS,
    TEST_EVERY,
    Limits,
    Topic,
    exam_of,
    with_rest_day,
    with_week,
)

DEFAULT_TIME = "07:30"
ACTION = "request_plan"

_Value = TypeVar("_Value")


async def draft(
    state: PlanState, runtime: Run
) -> Command[Literal["submit", "gather", "await_detail", "__end__"]]:
    turn, wishes = runtime.context, state["wishes"]
    texts, personal = turn.texts, not state.get("for_class")
    asked = limits_asked(turn, wishes)
    if not free_minutes(asked):
        return Command(goto="gather", update=_without_study_days(turn, wishes))
    group = next((each for each in classes_for(turn, state) if each.id == wishes["class_id"]), None)
    limits = with_calendar(with_rest_day(asked), group)
    saved = (
        await turn.services.database.read(plan_store.get, state["plan_id"])
        if "plan_id" in state
        else None
    )
    if saved and saved.status not in plan_store.LIVE:
        saved = None
    plan_id = saved.id if saved else new_id()
    await turn.replies.show_draft(texts("plan_gathering"))
    headings, limits = await asyncio.gather(
        from_headings(turn, wishes["subjects"], wishes["class_id"]),
        personal_limits(turn, limits, plan_id) if personal else asyncio.sleep(0, limits),
    )
    goals = _of_subjects(wishes, wishes.get("goals", {}))
    topics = honoured(turn, headings, goals)
    unapplied = [*wishes.get("not_applied", []), *_without_place(turn, wishes, limits)]
    notes = rest_day_note(texts, asked, limits) + rest_day_hint(texts, asked, limits, own=personal)
    notes += limit_note(texts, limits)
    plain = Plan(
        subjects=wishes["subjects"],
        topics=topics,
        limits=limits,
        days=[],
        left_out=[],
        remind_at=wishes["remind_at"] or DEFAULT_TIME,
        notes=[],
        unapplied=len(unapplied) + bool(wishes.get("unread")),
    )
    if aims := _of_subjects(wishes, wishes.get("aims", {})):
        plain["aims"] = aims
    if goals:
        plain["goals"] = goals
    if saved and (kept := await PLANNING.run(_with_same_topics, saved.plan, plain)):
        remarks = _remarks(turn, wishes, unapplied, notes)
        if not (changes := _corrections(turn, saved.plan, kept)):
            turn.say("\n".join([texts("wishes_same"), *remarks[1:]]))
            return Command(goto="__end__")
        update = PlanState(plan=with_workload_check(texts, kept), changes=changes, remarks=remarks)
        return Command(goto="submit", update=update)
    if short := await PLANNING.run(feasibility.options, topics[:MAX_TOPICS], limits):
        if state.get("missing") != FEWER or short.kept < len(wishes["subjects"]):
            prompt = ways_to_fit(turn, short, limits, wishes["subjects"])
            prompt["action"] = ACTION
            return Command(goto="await_detail", update=PlanState(prompt=prompt, missing="fit"))
        plain["topics"], plain["notes"] = topics[: short.kept], [texts.plain("fit_note")]
    drafted = await first_draft(
        turn,
        await PLANNING.run(laid_out, plain),
        personal=personal,
        class_id=wishes["class_id"],
        for_student=state.get("for_student", ""),
    )
    if drafted["topics"] == plain["topics"]:
        notes += _not_found(turn, headings, drafted)
    if saved:
        # Keep the tutor's notes from the earlier draft.
        theirs = [note for note in saved.plan["notes"] if note != texts.plain("fit_note")]
        drafted["notes"] = [*theirs, *drafted["notes"]]
    changes = [*_corrections(turn, saved.plan, drafted), texts("change_redrafted")] if saved else []
    remarks = _remarks(turn, wishes, unapplied, notes)
    update = PlanState(plan=drafted, plan_id=plan_id, changes=changes, remarks=remarks)
    return Command(goto="submit", update=update)


def limits_asked(turn: Turn, wishes: Wishes) -> Limits:
    """The limits as they were asked for, with no rest day, holiday or other plan added."""
    assert wishes["end"] and wishes["minutes"]
    limits = Limits(
        start=str(first_day(turn, wishes)),
        end=wishes["end"],
        minutes=wishes["minutes"],
        rest_days=wishes["rest_days"],
        blocked=wishes["blocked"],
        exam=wishes["exam"],
        mock_exams=wishes.get("mock_exams", []),
        no_rest_on=wishes.get("no_rest_on", []),
        test_every=TEST_EVERY,
    )
    if "week" in wishes:
        week = [own * (day not in wishes["rest_days"]) for day, own in enumerate(wishes["week"])]
        limits = with_week(limits, week)
    if shares := _of_subjects(wishes, wishes.get("subject_minutes", {})):
        limits["subject_minutes"] = shares
    if days := [day for day in wishes.get("paper_days", []) if day not in limits["rest_days"]]:
        limits["paper_days"] = days
    if wishes.get("learn_by", "") > limits["start"]:
        limits["learn_by"] = wishes["learn_by"]
    return with_exams(limits, wishes["subjects"], wishes.get("exams", {}))


def _without_place(turn: Turn, wishes: Wishes, limits: Limits) -> list[str]:
    """A line for each wish that the plan's other limits rule out."""
    texts = turn.texts
    lines: list[str] = [
        texts("mock_too_late", name=mock["name"], date=mock["date"])
        for mock in wishes.get("mock_exams", [])
        for name in mock["subjects"]
        if mock["date"] > (exam_of(limits, name) or limits["end"])
    ]
    for day in set(wishes.get("paper_days", [])) - set(limits.get("paper_days", [])):
        lines.append(texts("paper_on_rest_day", day=texts.weekday(day)))
    if wishes.get("learn_by") and "learn_by" not in limits:
        lines.append(texts("learn_by_outside", date=wishes["learn_by"]))
    return list(dict.fromkeys(lines))


def _not_found(turn: Turn, headings: list[Topic], plan: Plan) -> list[str]:
    """For a plan made of headings, a line for each topic to skip that none of them names."""
    return [
        turn.texts("skip_not_found", name=name)
        for subject, goal in plan.get("goals", {}).items()
        for name in goal.get("skip", [])
        if not named([each for each in headings if each["subject"] == subject], [name])
    ]


def _with_same_topics(old: Plan, new: Plan) -> Plan | None:
    """The old plan's topics within the new plan's limits. None if a fresh draft is needed."""
    goals = [
        (each["subjects"], each.get("aims", {}), each.get("goals", {}), each["limits"]["end"])
        for each in (old, new)
    ]
    if goals[0] != goals[1]:
        return None
    kept: Plan = {**old, "remind_at": new["remind_at"], "unapplied": new["unapplied"]}
    if new["limits"] != old["limits"]:
        kept = laid_out({**kept, "limits": new["limits"]})
    return kept if kept["days"] and len(kept["left_out"]) <= len(old["left_out"]) else None


def _corrections(turn: Turn, old: Plan, new: Plan) -> list[str]:
    tomorrow = str(turn.local_now.date() + timedelta(1))
    lines = differences(turn.texts, old, new, tomorrow)
    return lines and [*lines, *lost_edits(turn.texts, old, new)]


def _remarks(turn: Turn, wishes: Wishes, unapplied: list[str], notes: list[str]) -> list[str]:
    """Notes for the student, sent with the card, on what was added and what was not applied."""
    texts = turn.texts
    lines: list[str] = [texts("wishes_understood")] if "not_applied" in wishes else []
    if listed := "\n".join(f"- {line}" for line in unapplied):
        lines.append(texts("wishes_not_applied", wishes=Markdown(listed)))
    return [*lines, *notes]


def _of_subjects(wishes: Wishes, values: dict[str, _Value]) -> dict[str, _Value]:
    """The values for the subjects that remain: the student may have dropped some to fit."""
    return {name: value for name, value in values.items() if name in wishes["subjects"]}


def classes_for(turn: Turn, state: PlanState) -> list[Class]:
    if state.get("for_class"):
        return [each for each in turn.taught if each.id in state.get("class_ids", [each.id])]
    guests = guest_group(turn.student, turn.chat)
    return [guests] if guests else turn.classes


def first_day(turn: Turn, wishes: Wishes) -> date:
    tomorrow = turn.local_now.date() + timedelta(1)
    return max(tomorrow, date.fromisoformat(wishes.get("start") or str(tomorrow)))


def _without_study_days(turn: Turn, wishes: Wishes) -> PlanState:
    """Drop the wishes that leave no day to study, and ask for the end date again."""
    rest_days = wishes["rest_days"] if len(set(wishes["rest_days"])) < 7 else []
    again: Wishes = {**wishes, "end": None, "rest_days": rest_days}
    if not any(again.get("week", [])):
        again.pop("week", None)
    if (start := again.pop("start", "")) > str(turn.local_now.date() + timedelta(1)):
        return PlanState(wishes=again, problem=turn.texts("start_too_late", date=start))
    return PlanState(wishes=again, problem=turn.texts("no_study_day"))
