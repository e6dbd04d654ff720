"""Applies feedback to a plan's subjects and topics: adding, dropping, more time and less."""

from graph.context.turn import Turn
from graph.plans.drafting.goals import honoured, merged, named, new_goal
from graph.plans.drafting.topics import (
    MAX_SUBJECT,
    MAX_SUBJECTS,
    from_headings,
    one_line,
    plain_topic,
    without_cycles,
)
from graph.plans.revising.feedback import Feedback
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import MAX_TOPICS, Topic

_FACTORS = {"drop": 0.0, "more": 1.5, "less": 0.6}


async def change_topics(
    turn: Turn, plan: Plan, wanted: Feedback, class_id: str | None
) -> tuple[list[str], list[str]]:
    """Changes `plan` in place. Returns lines on what was done, and on what was not."""
    texts, subjects, goals = turn.texts, list(plan["subjects"]), dict(plan.get("goals", {}))
    lines: list[str] = []
    refused: list[str] = []
    names = {"drop": wanted.drop, "more": list(wanted.more), "less": wanted.less}
    if max(map(len, (wanted.add, *names.values()))) > MAX_TOPICS:
        refused.append(texts("change_too_many", limit=MAX_TOPICS))
    # In "not maths history but history", dropping the first must not drop the second.
    leaving = [topic for name in wanted.drop[:MAX_TOPICS] for topic in topics_named(plan, name)]
    staying: Plan = {**plan, "topics": [each for each in plan["topics"] if each not in leaving]}
    added: list[Topic] = []
    for name in filter(None, (one_line(name, MAX_SUBJECT) for name in wanted.add[:MAX_TOPICS])):
        if back := _brought_back(turn, plan, name):
            added += back
        elif topics_named(staying, name) or name in plan["subjects"]:
            names["more"].append(name)
        elif len(plan["subjects"]) >= MAX_SUBJECTS:
            refused.append(texts("too_many_subjects", limit=MAX_SUBJECTS, length=MAX_SUBJECT))
        else:
            plan["subjects"].append(name)
            added += await from_headings(turn, [name], class_id)
    lines += [texts("change_add", name=name) for name in plan["subjects"][len(subjects) :]]
    for kind, factor in _FACTORS.items():
        for name in names[kind][:MAX_TOPICS]:
            topics = topics_named(plan, name)
            if not topics:
                refused.append(texts("change_unknown", name=one_line(name, 40)))
            elif len(topics) == len(plan["topics"]) and not added:
                refused.append(texts("change_whole", name=one_line(name, 40)))
            else:
                _note_goal(plan, topics, kind, name)
                _weigh(plan, topics, factor)
                lines.append(texts(f"change_{kind}", name=one_line(name, 40)))
        if kind == "drop":
            plan["topics"], added = plan["topics"] + added, []
    kept = {topic["subject"] for topic in plan["topics"]}
    plan["subjects"] = [subject for subject in plan["subjects"] if subject in kept]
    _hand_over(plan, set(subjects) - kept, kept - set(subjects))
    changed = {
        name: goal for name, goal in plan.get("goals", {}).items() if goal != goals.get(name)
    }
    plan["topics"] = honoured(turn, plan["topics"], changed)
    return lines, refused


def topics_named(plan: Plan, name: str) -> list[Topic]:
    """The topics of the subject with this name, or else those with it in their title."""
    word = name.strip().casefold().removesuffix("s")
    topics = plan["topics"] if word else []
    return [topic for topic in topics if word in topic["subject"].casefold()] or [
        topic for topic in topics if word in topic["title"].casefold()
    ]


def _brought_back(turn: Turn, plan: Plan, name: str) -> list[Topic]:
    """A topic that was skipped, which then no longer is."""
    for subject, goal in plan.get("goals", {}).items():
        rest = [each for each in goal.get("skip", []) if each.casefold() != name.casefold()]
        if rest != goal.get("skip", []):
            plan["goals"][subject] = merged({**goal, "skip": rest}, {})
            return [plain_topic(turn, subject, name, "")]
    return []


def _note_goal(plan: Plan, topics: list[Topic], kind: str, name: str) -> None:
    """A topic that is dropped or stressed stays so, however the plan is drafted again."""
    word = name.strip().casefold()
    for subject in {
        each["subject"]
        for each in topics
        if word.removesuffix("s") not in each["subject"].casefold()
    }:
        goal = plan.get("goals", {}).get(subject, {})
        if kind == "less":
            stress = [each for each in goal.get("stress", []) if not named(topics, [each])]
            goal = merged({**goal, "stress": stress}, {})
        else:
            own = [each["title"] for each in topics if each["subject"] == subject]
            names = [name] if named(topics, [name]) == topics else own
            goal = merged(goal, new_goal(skip=names) if kind == "drop" else new_goal(stress=names))
        plan["goals"] = {**plan.get("goals", {}), subject: goal}


def _weigh(plan: Plan, topics: list[Topic], factor: float) -> None:
    """Scale the topics' weights, and a subject's own minutes if all its topics are scaled."""
    minutes = plan["limits"].get("subject_minutes", {})
    untouched = {topic["subject"] for topic in plan["topics"] if topic not in topics}
    for subject in minutes.keys() - untouched if factor else ():
        minutes[subject] = max(round(minutes[subject] * factor), 1)
    for topic in topics:
        topic["weight"] *= factor
    plan["topics"] = without_cycles([topic for topic in plan["topics"] if topic["weight"]])


def _hand_over(plan: Plan, gone: set[str], new: set[str]) -> None:
    """A subject that takes the place of another has its exam, its mocks and its minutes."""
    limits = plan["limits"]
    minutes = limits.get("subject_minutes", {})
    if len(gone) == len(new) == 1:
        [old], [name] = gone, new
        if old in limits.get("exams", {}):
            limits["exams"][name] = limits["exams"][old]
        if old in minutes:
            minutes[name] = minutes[old]
        for mock in limits.get("mock_exams", []):
            mock["subjects"] = [name if each == old else each for each in mock["subjects"]]
    for subject in gone:
        minutes.pop(subject, None)
