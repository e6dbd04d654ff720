"""From a student's request to a dated draft, asking for whatever the request leaves out."""

import asyncio
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal, TypeVar

from langgraph.types import Command

from graph.context.classes import guest_group
from graph.context.ids import new_id
from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.plans.drafting.corrections import completed, corrected_plan, without_present_marks
from graph.plans.drafting.differences import differences, lost_edits
from graph.plans.drafting.draft import first_draft
from graph.plans.drafting.draft_context import personal_limits
from graph.plans.drafting.exam_dates import with_exams
from graph.plans.drafting.fit_question import FEWER, limit_note, ways_to_fit
from graph.plans.drafting.goals import honoured, named
from graph.plans.drafting.local_request import (
    KEEP_FREE,
    doubts,
    reworded,
    with_names_settled,
    with_request,
    with_subjects,
)
from graph.plans.drafting.rest_day import rest_day_hint, rest_day_note
from graph.plans.drafting.topics import MAX_SUBJECT, MAX_SUBJECTS, from_headings
from graph.plans.drafting.workload import with_workload_check
from graph.plans.state import PlanState, Wishes
from graph.state import TYPED, Prompt
from graph.texts import Markdown, shorten
from knowledge.threads import PLANNING
from memory.people import roster
from memory.people.roster import Class
from schedules.parsing.plan_request import read_terms
from schedules.parsing.short_answers import read_date, read_minutes
from schedules.school_year.class_calendar import with_calendar
from schedules.study_plans import feasibility, plan_store
from schedules.study_plans.layout import free_minutes
from schedules.study_plans.manual_edits import laid_out
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import (
    MAX_DAYS,
    MAX_MINUTES,
    MAX_TOPICS,
    MIN_MINUTES,
    TEST_EVERY,
    Limits,
    Topic,
    at_least,
    exam_of,
    with_rest_day,
    with_week,
)

MAX_PLANS = 10
DEFAULT_TIME = "07:30"
_ACTION = "request_plan"
_CANCEL = "cancel"

_Value = TypeVar("_Value")


async def plan(state: PlanState, runtime: Run) -> Command[Literal["gather", "plan_for", "__end__"]]:
    """Starts from the "wishes" that a model's call gave, or else reads the "text"."""
    turn, given = runtime.context, state.get("wishes")
    for_class = state.get("for_class", False)
    if for_class and not turn.taught:
        turn.say(turn.texts("class_plan_tutors_only"))
        return Command(goto="__end__")
    if turn.taught and not (given or for_class or "for_student" in state):
        return Command(goto="plan_for")  # Which comes back here, having looked for a name.
    whose = state.get("for_student", "")
    if given and (
        waiting := await corrected_plan(turn, given["subjects"], for_class=for_class, student=whose)
    ):
        if turn.chat.private and waiting.chat_key != turn.chat.key:
            given = without_present_marks(turn, given)
        whole = completed(given, waiting)
        update = PlanState(wishes=whole, plan_id=waiting.id, problem="", consented=True)
        return Command(goto="gather", update=update)
    if len(await turn.services.database.read(plan_store.live, turn.student.id)) >= MAX_PLANS:
        turn.say(turn.texts("too_many_plans", limit=MAX_PLANS))
        return Command(goto="__end__")
    groups = [group.id for group in _classes(turn, state)]
    class_id = None if len(groups) > 1 else "".join(groups)
    if given:
        chosen = given["class_id"] if given["class_id"] in groups else class_id
        update = PlanState(wishes={**given, "class_id": chosen}, problem="", consented=True)
        return Command(goto="gather", update=update)
    wishes = Wishes(
        subjects=[],
        end=None,
        exam=False,
        minutes=None,
        rest_days=[],
        blocked=[],
        remind_at=None,
        class_id=class_id,
    )
    wishes, problem = with_request(turn, wishes, state["text"])
    return Command(goto="gather", update=PlanState(wishes=wishes, problem=problem))


async def ask_for_missing(
    state: PlanState, runtime: Run
) -> Command[Literal["await_detail", "draft"]]:
    turn, wishes = runtime.context, state["wishes"]
    missing, problem = _lacking(turn, wishes)
    if not missing:
        return Command(goto="draft")
    prompt = await _question(turn, missing, state)
    prompt["text"] = f"{state['problem'] or problem} {prompt['text']}".strip()
    prompt["action"] = _ACTION
    return Command(
        goto="await_detail", update=PlanState(prompt=prompt, missing=missing, problem="")
    )


async def take_detail(state: PlanState, runtime: Run) -> Command[Literal["gather", "__end__"]]:
    turn, wishes, answer = runtime.context, state["wishes"].copy(), state["answer"]
    if answer["value"] == _CANCEL:
        turn.say(turn.texts("plan_kept" if "plan_id" in state else "plan_cancelled"))
        return Command(goto="__end__")
    typed = answer["value"] == TYPED
    given = answer["text"] if typed else answer["value"]
    today, problem = turn.local_now.date(), ""
    match state["missing"]:
        case "class":
            wishes["class_id"] = given
        case "subjects":
            wishes, problem = with_subjects(turn, wishes, given, typed=typed)
        case "end" if not typed:
            wishes["end"] = str(_first_day(turn, wishes) + timedelta(int(given) - 1))
        case "end" if end := read_date(given, today):
            # The question asks for the exam's date, so no study is scheduled on a typed date.
            wishes["end"], wishes["exam"] = str(end), True
        case "doubts" if typed:
            wishes, problem = reworded(turn, wishes, given)
        case "doubts":
            wishes = with_names_settled(wishes)
            wishes["unsure"] = False
            if given == KEEP_FREE:
                wishes["rest_days"] = sorted({*wishes["rest_days"], *wishes["maybe_off"]})
        case "fit" if not typed:
            kind, _, value = given.partition(" ")
            if kind == FEWER:
                return Command(goto="gather", update=PlanState(missing=FEWER))
            if kind == "minutes":
                _set_minutes(wishes, int(value))
            elif kind == "limit":
                turn.write(roster.change_own_options, turn.student.id, {"daily_limit": int(value)})
                options = turn.student.options | {"daily_limit": int(value)}
                turn.student = replace(turn.student, options=options)
                turn.replies.preface.append(turn.texts("limit_set", minutes=value))
            elif kind == "end":
                wishes["end"] = value
            else:
                wishes["subjects"] = []
        case "minutes" | "fit" if (minutes := read_minutes(given)) is not None:
            _set_minutes(wishes, minutes)
        case _ if read_terms(given, today):
            wishes, problem = with_request(turn, wishes, given)
        case _:
            problem = turn.texts("unreadable", text=shorten(given, 40))
    return Command(goto="gather", update=PlanState(wishes=wishes, problem=problem))


async def draft(
    state: PlanState, runtime: Run
) -> Command[Literal["submit", "gather", "await_detail", "__end__"]]:
    turn, wishes = runtime.context, state["wishes"]
    texts, personal = turn.texts, not state.get("for_class")
    asked = _limits(turn, wishes)
    if not free_minutes(asked):
        return Command(goto="gather", update=_without_study_days(turn, wishes))
    group = next((each for each in _classes(turn, state) if each.id == wishes["class_id"]), None)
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
            prompt["action"] = _ACTION
            return Command(goto="await_detail", update=PlanState(prompt=prompt, missing="fit"))
        plain["topics"], plain["notes"] = topics[: short.kept], [texts.plain("fit_note")]
    drafted = await first_draft(turn, await PLANNING.run(laid_out, plain), personal=personal)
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


def _limits(turn: Turn, wishes: Wishes) -> Limits:
    """The limits as they were asked for, with no rest day, holiday or other plan added."""
    assert wishes["end"] and wishes["minutes"]
    limits = Limits(
        start=str(_first_day(turn, wishes)),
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


def _set_minutes(wishes: Wishes, minutes: int) -> None:
    """Set the daily minutes. If weekdays differ in length, only the shorter ones are raised."""
    week = wishes.pop("week", [])
    wishes["minutes"] = minutes
    if len(set(week) - {0}) > 1:
        wishes["week"] = at_least(week, minutes) if minutes <= MAX_MINUTES else week


def _classes(turn: Turn, state: PlanState) -> list[Class]:
    if state.get("for_class"):
        return [each for each in turn.taught if each.id in state.get("class_ids", [each.id])]
    guests = guest_group(turn.student, turn.chat)
    return [guests] if guests else turn.classes


def _first_day(turn: Turn, wishes: Wishes) -> date:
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


def _lacking(turn: Turn, wishes: Wishes) -> tuple[str, str]:
    """The first detail that is missing or unusable and, if it is unusable, the reason."""
    texts, subjects, minutes = turn.texts, wishes["subjects"], wishes["minutes"]
    if wishes["class_id"] is None:
        return "class", ""
    if not subjects:
        return "subjects", ""
    if len(subjects) > MAX_SUBJECTS or max(map(len, subjects)) > MAX_SUBJECT:
        return "subjects", texts("too_many_subjects", limit=MAX_SUBJECTS, length=MAX_SUBJECT)
    if not wishes["end"]:
        return "end", ""
    ahead = (date.fromisoformat(wishes["end"]) - turn.local_now.date()).days
    if ahead < 0:
        return "end", texts("date_past", date=wishes["end"])
    if ahead > MAX_DAYS:
        return "end", texts("date_far", date=wishes["end"], limit=MAX_DAYS)
    if minutes is None:
        return "minutes", ""
    if not MIN_MINUTES <= minutes <= MAX_MINUTES:
        return "minutes", texts("minutes_range", low=MIN_MINUTES, high=MAX_MINUTES)
    return "doubts" if wishes.get("unsure") else "", ""


async def _question(turn: Turn, missing: str, state: PlanState) -> Prompt:
    texts, wishes = turn.texts, state["wishes"]
    cancel = (_CANCEL, texts.plain("cancel"))
    if missing == "class":
        groups = [(each.id, shorten(each.title or each.id, 40)) for each in _classes(turn, state)]
        return new_prompt(turn, texts("which_class"), [*groups[:20], cancel])
    if missing == "subjects":
        scope = turn.classes.material_ids(wishes["class_id"])
        names = [document.name for document in await turn.services.library.documents(scope)]
        titles = dict.fromkeys(name.rpartition("/")[2].rpartition(".")[0] for name in names)
        suited = [name for name in titles if name and name.isascii() == (turn.language == "en")]
        offered = [name.replace("_", " ").replace("-", " ") for name in suited[:5]]
        offered = offered or texts.plain("usual_subjects").split()
        options = [(name, shorten(name, 40)) for name in offered]
        return new_prompt(turn, texts("which_subjects"), [*options, cancel], "phrase")
    if missing == "doubts":
        return doubts(turn, wishes, _limits(turn, wishes))
    if missing == "end":
        spans = [(str(days), texts.plain(f"in_{days}_days")) for days in (14, 30, 90)]
        example = turn.local_now.date() + timedelta(60)
        return new_prompt(turn, texts("which_end", example=example), [*spans, cancel], "date")
    amounts = [(str(n), texts.plain("minutes", minutes=n)) for n in (30, 45, 60, 90)]
    return new_prompt(turn, texts("which_minutes"), [*amounts, cancel], "minutes")


FLOW = Flow(
    nodes={"plan": plan, "gather": ask_for_missing, "draft": draft, "take_detail": take_detail},
    pauses={"await_detail": "take_detail"},
    state=PlanState,
)
