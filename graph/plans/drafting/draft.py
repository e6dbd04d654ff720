"""Has a model draft a plan's topics, and reviewers check the draft."""

import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import Awaitable, Iterator, Sequence
from datetime import date, timedelta
from typing import Any, TypeVar

from graph.checks.review_loop import refine, write_rubric
from graph.context.turn import Turn
from graph.models import metering
from graph.plans.drafting import known_marks
from graph.plans.drafting.checks import weekday_names
from graph.plans.drafting.draft_context import exam_notes, profile_notes, steered, weak_topics
from graph.plans.drafting.goals import honoured
from graph.plans.drafting.known_marks import KnownMark
from graph.plans.drafting.topics import Proposal, Proposed, accepted, by_turns, one_line
from graph.plans.drafting.workload import with_workload_check
from knowledge.threads import PLANNING
from schedules.study_plans.feasibility import TOPIC_MINUTES
from schedules.study_plans.manual_edits import laid_out
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import MAX_TOPICS, Topic, share_learned, week_of

REVIEWERS = ("academic", "wellbeing")
DRAFT_SECONDS = 60
# The most topics that a model is asked for: in a plan's only subject, in each of several, and in
# one call, whose reply must stay within what providers allow.
USUAL_TOPICS = 24
SUBJECT_TOPICS = 16
CALL_TOPICS = 32

_Result = TypeVar("_Result")


def from_tomorrow(plan: Plan, today: date) -> Plan:
    """The plan, scheduled again from tomorrow if its first day came while it was waiting."""
    tomorrow = str(today + timedelta(1))
    if plan["limits"]["start"] >= tomorrow:
        return plan
    return laid_out({**plan, "limits": {**plan["limits"], "start": tomorrow}})


async def first_draft(
    turn: Turn, plain: Plan, *, personal: bool, class_id: str | None = None, for_student: str = ""
) -> Plan:
    """A reviewed plan. `plain`, made from the materials' headings, is used if no model helps."""
    rubric, notes = turn.texts.plain("plan_rubric").splitlines(), {}
    weak = await weak_topics(turn) if personal else {}
    whose = turn.student.id if personal else for_student
    marks = await known_marks.for_plan(turn, plain, class_id, whose)
    if (topics := known_marks.weighted(plain["topics"], marks)) is not plain["topics"]:
        plain = await PLANNING.run(laid_out, {**plain, "topics": topics})
    plain = await _steer(plain, weak)
    why: str = turn.why_no_model
    with _models_restored(turn):
        if turn.models.has("main"):
            rubric, exam, student = await asyncio.gather(
                _or_give_up(turn, write_rubric(turn, "a study plan", _goal(plain), rubric)),
                exam_notes(turn, plain["subjects"], plain["limits"]),
                profile_notes(turn, plain["topics"], weak) if personal else asyncio.sleep(0, ""),
            )
            notes = {"exam_information": exam, "student": student}
            notes["marks_kept_by_tutors"] = known_marks.for_model(marks, of_class=not whose)
        plain = {**plain, "rubric": [one_line(criterion, 200) for criterion in rubric]}
        reviewed = await _through_loop(turn, plain, plain["topics"], notes, plain, weak, marks)
        if turn.models.has("main"):
            why = turn.texts("draft_unusable")
    concerns: list[str] = [turn.texts("no_ai_review")]
    plan = reviewed or with_workload_check(turn.texts, {**plain, "rounds": 0, "concerns": concerns})
    if plan["topics"] is plain["topics"]:
        plan["concerns"] = [turn.texts("no_ai_draft", why=why), *plan["concerns"]]
    return plan


async def redraft(turn: Turn, plan: Plan, headings: list[Topic], feedback: str) -> Plan | None:
    """The plan redrafted for the feedback, with the same rubric. None if no model could do it."""
    notes = {
        "current_plan": _describe(plan),
        "earlier_feedback": plan.get("feedback", ""),
        "feedback": feedback,
    }
    rubric = plan.get("rubric") or turn.texts.plain("plan_rubric").splitlines()
    with _models_restored(turn):
        return await _through_loop(turn, {**plan, "rubric": rubric}, headings, notes, None, {})


async def with_subjects_drafted(turn: Turn, plan: Plan, subjects: list[str]) -> Plan:
    """The plan with a model's topics for subjects that were just added. The others' stay."""
    if not turn.models.has("main"):
        return plan
    own = [topic for topic in plan["topics"] if topic["subject"] in subjects]
    most = {name: count for name, count in _topic_counts(plan).items() if name in subjects}
    with _models_restored(turn):
        topics = await _proposed(turn, {**plan, "topics": own}, own, most, {})
    others = [topic for topic in plan["topics"] if topic not in own]
    return await PLANNING.run(laid_out, {**plan, "topics": by_turns(others + (topics or own))})


async def _steer(plan: Plan, weak: dict[str, float]) -> Plan:
    if not weak or (topics := steered(plan["topics"], weak)) == plan["topics"]:
        return plan
    return await PLANNING.run(laid_out, {**plan, "topics": topics})


async def _through_loop(
    turn: Turn,
    base: Plan,
    headings: list[Topic],
    notes: dict[str, str],
    fallback: Plan | None,
    weak: dict[str, float],
    marks: Sequence[KnownMark] = (),
) -> Plan | None:
    if not turn.models.has("main"):
        return None
    most = _topic_counts(base)

    async def write(last: Plan | None, objections: list[str]) -> Plan | None:
        given = {**notes, "last_draft": last and _describe(last), "objections": objections}
        if topics := await _proposed(turn, base, headings, most, given, marks):
            drafted = await PLANNING.run(laid_out, {**base, "topics": topics})
            drafted = await _steer(drafted, weak)
            if _taught(drafted) >= _taught(base):
                return drafted
        return None if last else fallback

    result = await refine(turn, base["rubric"], write, _describe, REVIEWERS)
    if result is None:
        return None
    ran = any(review is not None for review in result.objections.values())
    lines = result.concerns(turn) if ran else [turn.texts("no_ai_review")]
    concerns = [one_line(line, 400) for line in lines]
    return with_workload_check(
        turn.texts, {**result.draft, "rounds": result.rounds, "concerns": concerns}
    )


def _topic_counts(plan: Plan) -> dict[str, int]:
    """By subject, how many topics its time has room for, going by a layout of the plan."""
    spent: Counter[str] = Counter()
    learning: Counter[str] = Counter()
    for day in plan["days"]:
        for task in day["tasks"]:
            spent[task["subject"]] += task["minutes"]
            learning[task["subject"]] += task["minutes"] * (day["phase"] == "learn")
    subjects, limits = plan["subjects"], plan["limits"]
    usual = min(SUBJECT_TOPICS, MAX_TOPICS // len(subjects)) if len(subjects) > 1 else USUAL_TOPICS
    return {
        # Topics that are learned already need no lessons, and keep their places.
        name: min(
            max(min(spent[name] // 60, learning[name] // TOPIC_MINUTES), 1)
            + len(limits.get("learned", {}).get(name, {})),
            usual,
        )
        for name in subjects
    }


async def _proposed(
    turn: Turn,
    base: Plan,
    headings: list[Topic],
    most: dict[str, int],
    notes: dict[str, Any],
    marks: Sequence[KnownMark] = (),
) -> list[Topic]:
    """The usable topics that a model gives for the subjects in `most`, a few subjects to a call."""
    real = [topic for topic in headings if topic["source"]][:MAX_TOPICS]
    sources = {f"S{number}": topic for number, topic in enumerate(real, 1)}
    batches: list[dict[str, int]] = [{}]
    for name, count in most.items():
        if sum(batches[-1].values()) + count > CALL_TOPICS:
            batches.append({})
        batches[-1][name] = count
    written = [0] * len(batches)

    async def ask(place: int, counts: dict[str, int]) -> list[Proposed]:
        async def progress(so_far: str) -> None:
            if (count := min(so_far.count("}"), sum(counts.values()))) not in (0, written[place]):
                written[place] = count
                shown = turn.texts("drafted_so_far", count=sum(written), most=sum(most.values()))
                await turn.replies.show_draft(shown)

        materials = {
            label: f"{topic['title']} ({topic['source']})"
            for label, topic in sources.items()
            if topic["subject"] in counts
        }
        brief = {"goal": _goal(base), "topics_wanted": counts, "rubric": base.get("rubric")}
        given = {**brief, "materials": materials, **notes}
        quoted = json.dumps({k: v for k, v in given.items() if v}, ensure_ascii=False)
        messages = [("system", turn.instructions("plan_draft")), ("user", quoted)]
        watched: dict[str, Any] = {"preview": progress} if turn.replies.streams else {}
        proposal = await turn.models.structured(
            "main", messages, Proposal, DRAFT_SECONDS, **watched
        )
        others = most.keys() - counts.keys()
        return [each for each in proposal.topics if each.subject not in others] if proposal else []

    async def ask_all() -> list[Proposed]:
        parts = await asyncio.gather(*(ask(*each) for each in enumerate(batches)))
        return [each for part in parts for each in part]

    said = json.dumps([base.get("aims"), base.get("goals")], ensure_ascii=False)
    proposed = await _or_give_up(turn, ask_all())
    proposed = [known_marks.without_marks(each, marks, said) for each in proposed]
    topics = accepted(turn, Proposal(topics=proposed), base["topics"], sources) if proposed else []
    return honoured(turn, topics, base.get("goals", {}))


@contextlib.contextmanager
def _models_restored(turn: Turn) -> Iterator[None]:
    before = turn.model_off
    try:
        yield
    finally:
        turn.model_off = before


async def _or_give_up(turn: Turn, step: Awaitable[_Result]) -> _Result:
    """If no model answers this step, the later steps do not wait for one."""
    with metering() as calls:
        result = await step
    if calls and not any(call.outcome == "ok" for call in calls):
        turn.model_off = "model_down"
    return result


def _taught(plan: Plan) -> set[str]:
    return {task["subject"] for day in plan["days"] for task in day["tasks"]}


def _goal(plan: Plan) -> str:
    """The plan's goal, for a model. It holds only what the approval card shows anyway."""
    limits = plan["limits"]
    week = f" Minutes from Monday to Sunday: {week_of(limits)}."
    terms = {
        "The student's aims": plan.get("aims"),
        "Marks, and topics to stress or to skip": plan.get("goals"),
        "Each subject's last exam, after which it stops": limits.get("exams"),
        "Minutes a day by subject": limits.get("subject_minutes"),
        "Mocks and earlier papers": limits.get("mock_exams"),
        "Every topic is taught once before": limits.get("learn_by"),
        "A past paper is sat each": limits.get("paper_days")
        and weekday_names(limits["paper_days"]),
        "Days off and holidays": len({*limits["blocked"], *limits.get("holidays", [])}),
    }
    return (
        f"Subjects: {json.dumps(plan['subjects'], ensure_ascii=False)}. "
        f"From {limits['start']}, "
        f"{'with the exam on' if limits['exam'] else 'with no exam, until'} {limits['end']}. "
        f"{len(plan['days'])} study days of up to {limits['minutes']} minutes, "
        f"with {len(limits['rest_days'])} rest days a week."
        f"{week if 'weekday_minutes' in limits else ''}"
    ) + "".join(f" {k}: {json.dumps(v, ensure_ascii=False)}." for k, v in terms.items() if v)


def _describe(plan: Plan) -> str:
    spent: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    begun: dict[str, str] = {}
    for day in plan["days"]:
        for task in day["tasks"]:
            spent[task["title"]] += task["minutes"]
            kinds[task["kind"]] += task["minutes"]
            begun.setdefault(task["title"], day["date"])
    lines = [_goal(plan), f"Minutes by kind of work: {dict(kinds)}"]
    for topic in plan["topics"][:MAX_TOPICS]:
        title = topic["title"]
        time = f"{spent[title]} minutes from {begun[title]}" if title in begun else "no time left"
        if share := share_learned(plan["limits"], topic):
            time += f"; {share:.0%} of its lessons are done already, so its title must stay"
        shown = {name: value for name, value in topic.items() if value}
        lines.append(f"{json.dumps(shown, ensure_ascii=False)}: {time}")
    return "\n".join(lines)
