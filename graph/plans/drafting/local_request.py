"""A request for a plan as the local reader understands it, and the question on what it did not."""

import re

from graph.context.turn import Turn
from graph.documents import plan_summary
from graph.documents.plan_terms import goal_text
from graph.interrupts.prompt import new_prompt
from graph.plans.drafting.goals import merged, new_goal
from graph.plans.state import Wishes
from graph.state import Prompt
from graph.texts import Markdown, shorten
from schedules.parsing.plan_changes import Changes, read_changes
from schedules.parsing.plan_request import PlanRequest, read_plan_request
from schedules.parsing.private_remarks import is_academic
from schedules.parsing.subjects import may_be_several, only_names, split_subjects
from schedules.parsing.typed_text import fold
from schedules.study_plans.types import Limits

MAX_UNREAD = 300
KEEP_FREE = "keep_free"


def with_request(turn: Turn, wishes: Wishes, text: str) -> tuple[Wishes, str]:
    """The wishes plus whatever `text` says, and a warning if it names an impossible date."""
    request = read_plan_request(text, turn.local_now.date())
    whole: Wishes = {
        **wishes,
        "subjects": list(dict.fromkeys(map(str.strip, request.subjects))) or wishes["subjects"],
        "end": str(request.end) if request.end else wishes["end"],
        "exam": request.exam or wishes["exam"],
        "minutes": wishes["minutes"] if request.minutes is None else request.minutes,
        "rest_days": sorted({*wishes["rest_days"], *request.rest_days}),
        "blocked": sorted({*wishes["blocked"], *map(str, request.blocked)}),
        "remind_at": request.remind_at or wishes["remind_at"],
    }
    if request.end:
        whole["exams"] = {name: str(day) for name, day in request.exams}
    if request.minutes is not None:
        whole.pop("week", None)
    if request.week:
        whole["week"] = list(request.week)
    if request.study_days:
        whole["no_rest_on"] = sorted({*wishes.get("no_rest_on", []), *request.study_days})
    if request.maybe_off:
        whole["maybe_off"] = sorted({*wishes.get("maybe_off", []), *request.maybe_off})
    if request.start:
        whole["start"] = str(request.start)
    if request.unread or (request.unclear_date and whole["end"]):
        both = filter(None, [wishes.get("unread"), request.unread or request.unclear_date])
        whole["unread"] = shorten(turn.texts.plain("clause_separator").join(both), MAX_UNREAD)
        whole["unsure"] = True
        whole = _with_topics(whole, read_changes(request.unread, turn.local_now.date(), 0))
    unclear = request.unclear_date
    return whole, turn.texts("no_such_date", text=unclear) if unclear else ""


def with_subjects(turn: Turn, wishes: Wishes, text: str, *, typed: bool) -> tuple[Wishes, str]:
    """The wishes after an answer to "What do you want to study?", where any name is a subject."""
    if not typed:
        return {**wishes, "subjects": [text]}, ""
    request = read_plan_request(text, turn.local_now.date())
    if request != PlanRequest(subjects=request.subjects):
        return with_request(turn, {**wishes, "subjects": []}, text)
    names = split_subjects(text) if request.unread else request.subjects
    whole: Wishes = {**wishes, "subjects": list(dict.fromkeys(names)) or [text]}
    if request.unread and not only_names(text):
        whole["unread"], whole["unsure"] = shorten(request.unread, MAX_UNREAD), True
    return whole, ""


def reworded(turn: Turn, wishes: Wishes, text: str) -> tuple[Wishes, str]:
    """The wishes after an answer to `doubts`, which may also add or drop subjects and topics."""
    changes = read_changes(text, turn.local_now.date(), 0)
    edits = Changes(add=changes.add, drop=changes.drop, more=changes.more)
    if changes != edits or edits == Changes():
        names = read_plan_request(text, turn.local_now.date()).subjects
        # Any few words can be read as a subject's name, and must not replace the real ones.
        if not all(is_academic(fold(name)) for name in names):
            return wishes, turn.texts("unreadable", text=shorten(text, 40))
        # With several subjects, the new list may lose one or its exam, so it is shown again.
        settles = names and len(wishes["subjects"]) == 1
        return with_request(turn, with_names_settled(wishes) if settles else wishes, text)
    return _with_topics({**wishes, "subjects": [*wishes["subjects"], *changes.add]}, changes), ""


def with_names_settled(wishes: Wishes) -> Wishes:
    """Once the subjects are confirmed or given again, a doubt about only their names is over."""
    if not set(re.split(r"[;；] ?", wishes.get("unread", ""))) <= set(wishes["subjects"]):
        return wishes
    return {**wishes, "unread": "", "unsure": False}


def _with_topics(wishes: Wishes, changes: Changes) -> Wishes:
    """With several subjects, nothing says whose topic a name is, so only subjects are dropped."""
    gone = {name.casefold() for name in changes.drop}
    subjects = [name for name in dict.fromkeys(wishes["subjects"]) if name.casefold() not in gone]
    if subjects != wishes["subjects"] or len(subjects) != 1:
        return {**wishes, "subjects": subjects}
    goal = new_goal(stress=changes.more, skip=changes.drop)
    goal = merged(wishes.get("goals", {}).get(subjects[0], {}), goal)
    return {**wishes, "goals": {subjects[0]: goal} if goal else {}}


def doubts(turn: Turn, wishes: Wishes, limits: Limits) -> Prompt:
    """Shows the student what was read and what was not, before anything is drafted."""
    texts, subjects = turn.texts, wishes["subjects"]
    goal = "card_exam" if limits["exam"] else "card_goal"
    lines = [texts(goal, subjects=texts.series(subjects), end=limits["end"])]
    for name in subjects:
        exam, own = limits.get("exams", {}).get(name), wishes.get("goals", {}).get(name, {})
        if terms := goal_text(texts, own, exam):
            lines.append(texts("of_subject", subject=name, value=terms))
    lines.append(texts("read_minutes", minutes=plan_summary.minutes(texts, limits)))
    if limits["rest_days"]:
        lines.append(texts("card_rest", days=texts.series(map(texts.weekday, limits["rest_days"]))))
    if limits["blocked"]:
        lines.append(texts("card_blocked", days=plan_summary.dates(texts, limits["blocked"])))
    listed = Markdown("\n".join(f"- {line}" for line in lines))
    text = texts("read_so_far", understood=listed, unread=wishes.get("unread", ""))
    if name := next(filter(may_be_several, subjects), ""):
        text = Markdown(f"{text}\n{texts('read_as_one', name=name)}")
    options = [texts.option("draft_so"), texts.option("cancel")]
    days = [day for day in wishes.get("maybe_off", []) if day not in limits["rest_days"]]
    if days and len(days) + len(limits["rest_days"]) < 7:
        label = texts.plain("keep_free", days=texts.series(map(texts.weekday, days)))
        options.insert(0, (KEEP_FREE, label))
    return new_prompt(turn, text, options, "phrase")
