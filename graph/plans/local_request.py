"""A request for a plan as the local reader understands it, and the question on what it did not."""

from datetime import date

from graph.context.turn import Turn
from graph.documents import plan_summary
from graph.documents.plan_terms import goal_text
from graph.interrupts.prompt import new_prompt
from graph.plans.goals import merged, new_goal
from graph.plans.state import Wishes
from graph.state import Prompt
from graph.texts import Markdown, shorten
from schedules.parsing.plan_request import Changes, PlanRequest, read_changes, read_plan_request
from schedules.study_plans.types import Limits

MAX_UNREAD = 300


def gives_details(text: str, today: date) -> bool:
    """Whether it holds only a plan's dates, days or minutes, and every word is understood."""
    request = read_plan_request(text, today)
    return not (request.subjects or request.unread) and request != PlanRequest()


def with_request(turn: Turn, wishes: Wishes, text: str) -> tuple[Wishes, str]:
    """The wishes plus whatever `text` says, and a warning if it names an impossible date."""
    request = read_plan_request(text, turn.local_now.date())
    whole: Wishes = {
        **wishes,
        "subjects": list(dict.fromkeys(request.subjects)) or wishes["subjects"],
        "end": str(request.end) if request.end else wishes["end"],
        "exam": request.exam or wishes["exam"],
        "minutes": wishes["minutes"] if request.minutes is None else request.minutes,
        "rest_days": sorted({*wishes["rest_days"], *request.rest_days}),
        "blocked": sorted({*wishes["blocked"], *map(str, request.blocked)}),
        "remind_at": request.remind_at or wishes["remind_at"],
    }
    if request.end:
        whole.pop("exams", None)
    if request.minutes is not None:
        whole.pop("week", None)
    if "week" in whole:
        whole["week"] = [n * (day not in whole["rest_days"]) for day, n in enumerate(whole["week"])]
    if request.start:
        whole["start"] = str(request.start)
    if request.unread or (request.unclear_date and whole["end"]):
        both = filter(None, [wishes.get("unread"), request.unread or request.unclear_date])
        whole["unread"] = shorten(turn.texts.plain("clause_separator").join(both), MAX_UNREAD)
        whole["unsure"] = True
        whole = _with_topics(whole, read_changes(request.unread, turn.local_now.date(), 0))
    unclear = request.unclear_date
    return whole, turn.texts("no_such_date", text=unclear) if unclear else ""


def reworded(turn: Turn, wishes: Wishes, text: str) -> tuple[Wishes, str]:
    """The wishes after an answer to `doubts`, which may also add or drop subjects and topics."""
    changes = read_changes(text, turn.local_now.date(), 0)
    edits = Changes(add=changes.add, drop=changes.drop, more=changes.more)
    if changes != edits or edits == Changes():
        return with_request(turn, wishes, text)
    return _with_topics({**wishes, "subjects": [*wishes["subjects"], *changes.add]}, changes), ""


def _with_topics(wishes: Wishes, changes: Changes) -> Wishes:
    """With several subjects, nothing says whose topic a name is, so only subjects are dropped."""
    gone = {name.casefold() for name in changes.drop}
    subjects = [name for name in dict.fromkeys(wishes["subjects"]) if name.casefold() not in gone]
    if subjects != wishes["subjects"] or len(subjects) != 1:
        return {**wishes, "subjects": subjects}
    goal = new_goal("", "", changes.more, changes.drop)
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
    return new_prompt(turn, text, [texts.option("draft_so"), texts.option("cancel")], "phrase")
