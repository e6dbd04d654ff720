"""A plan's terms in short lines: each subject's exam, marks and topics, and its mocks."""

from graph.texts import Markdown, Texts, shorten
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Goal, Limits

MAX_LISTED = 60  # characters


def goal_lines(texts: Texts, plan: Plan) -> list[Markdown]:
    """One line for each subject that has an exam of its own, marks, or topics to stress or skip.

    Subjects of which the same is said share a line.
    """
    exams, goals = plan["limits"].get("exams", {}), plan.get("goals", {})
    alike: dict[str, list[str]] = {}
    for name in plan["subjects"]:
        alike.setdefault(goal_text(texts, goals.get(name, {}), exams.get(name)), []).append(name)
    return [
        texts("of_subject", subject=texts.series(names), value=terms)
        for terms, names in alike.items()
        if terms
    ]


def goal_text(texts: Texts, goal: Goal, exam: str | None = None) -> str:
    parts = [texts.plain("terms_exam", date=exam)] if exam else []
    if marks := [name for name in ("present", "target") if name in goal]:
        parts.append(texts.plain(f"terms_{'_'.join(marks)}", **goal))
    for key, names in (("terms_stress", goal.get("stress")), ("terms_skip", goal.get("skip"))):
        if names:
            parts.append(texts.plain(key, topics=shorten(texts.series(names), MAX_LISTED)))
    return " · ".join(parts)


def calendar_lines(texts: Texts, limits: Limits) -> list[Markdown]:
    lines = []
    if limits.get("mock_exams"):
        lines.append(texts("terms_mocks", mocks=mocks(texts, limits)))
    if days := limits.get("paper_days"):
        lines.append(texts("terms_papers", days=texts.series(map(texts.weekday, days))))
    if day := limits.get("learn_by"):
        lines.append(texts("terms_learn_by", date=day))
    return lines


def mocks(texts: Texts, limits: Limits) -> str:
    """Each mock's name and date, and its subjects where the mocks differ in them."""
    listed = limits.get("mock_exams", [])
    same = len({tuple(mock["subjects"]) for mock in listed}) == 1 and "exams" not in limits
    return texts.plain("clause_separator").join(
        texts.plain(
            "terms_mock" if same else "terms_mock_of",
            name=mock["name"],
            date=mock["date"],
            subjects=texts.series(mock["subjects"]),
        )
        for mock in listed
    )
