"""Takes a request for a plan, and asks for whatever it leaves out."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

from langgraph.types import Command

from graph.context.turn import Run, Turn
from graph.flow import Flow
from graph.interrupts.prompt import new_prompt
from graph.plans.drafting.corrections import completed, corrected_plan, without_present_marks
from graph.plans.drafting.dated_draft import ACTION, classes_for, draft, first_day, limits_asked
from graph.plans.drafting.fit_question import FEWER
from graph.plans.drafting.local_request import (
    KEEP_FREE,
    doubts,
    reworded,
    with_names_settled,
    with_request,
    with_subjects,
)
from graph.plans.drafting.topics import MAX_SUBJECT, MAX_SUBJECTS
from graph.plans.state import PlanState, Wishes
from graph.state import TYPED, Prompt
from graph.texts import shorten
from memory.people import roster
from schedules.parsing.plan_request import read_terms
from schedules.parsing.short_answers import read_date, read_minutes
from schedules.study_plans import plan_store
from schedules.study_plans.types import (
    MAX_DAYS,
    MAX_MINUTES,
    MIN_MINUTES,
    at_least,
)

MAX_PLANS = 10
_CANCEL = "cancel"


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
    groups = [group.id for group in classes_for(turn, state)]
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
    prompt["action"] = ACTION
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
            wishes["end"] = str(first_day(turn, wishes) + timedelta(int(given) - 1))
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


def _set_minutes(wishes: Wishes, minutes: int) -> None:
    """Set the daily minutes. If weekdays differ in length, only the shorter ones are raised."""
    week = wishes.pop("week", [])
    wishes["minutes"] = minutes
    if len(set(week) - {0}) > 1:
        wishes["week"] = at_least(week, minutes) if minutes <= MAX_MINUTES else week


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
        groups = [
            (each.id, shorten(each.title or each.id, 40)) for each in classes_for(turn, state)
        ]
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
        return doubts(turn, wishes, limits_asked(turn, wishes))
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
