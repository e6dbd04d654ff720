"""How two versions of a plan differ in their limits and aims, in words."""

from graph.documents import plan_summary, plan_terms
from graph.plans.drafting.exam_dates import exams_of
from graph.texts import Texts, shorten
from schedules.study_plans import manual_edits
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Limits, minutes_on, week_of


def differences(texts: Texts, old: Plan, new: Plan, tomorrow: str = "") -> list[str]:
    """Markdown lines. A start date that only slipped to `tomorrow` is not listed as a change."""
    was, now = old["limits"], new["limits"]
    lines: list[str] = []
    before, after = week_of(was), week_of(now)
    changed = any(one and other and one != other for one, other in zip(before, after, strict=True))
    if changed or set(after) - {0, *before}:
        lines.append(
            texts(
                "change_minutes",
                old=plan_summary.minutes(texts, was),
                new=plan_summary.minutes(texts, now),
            )
        )
    if max(now["start"], tomorrow) != max(was["start"], tomorrow):
        lines.append(texts("change_start", date=now["start"]))
    if now["end"] != was["end"]:
        lines.append(texts("change_end", old=was["end"], new=now["end"]))
    if now["exam"] != was["exam"]:
        lines.append(texts("change_exam" if now["exam"] else "change_no_exam", date=now["end"]))
    if set(now["rest_days"]) != set(was["rest_days"]):
        days = texts.series(map(texts.weekday, now["rest_days"])) or texts.plain("none")
        lines.append(texts("change_rest", days=days))
    if added := sorted({*now["blocked"]} - {*was["blocked"]}):
        lines.append(texts("change_days_off", days=plan_summary.dates(texts, added)))
    if freed := sorted({*was["blocked"]} - {*now["blocked"]}):
        lines.append(texts("change_days_on", days=plan_summary.dates(texts, freed)))
    chosen = sorted({*now.get("days_on", ())} - {*was.get("days_on", ())})
    if chosen := [day for day in chosen if minutes_on(now, day)]:
        lines.append(texts("change_holiday_on", days=plan_summary.dates(texts, chosen)))
    if new["remind_at"] != old["remind_at"]:
        lines.append(texts("change_time", old=old["remind_at"], new=new["remind_at"]))
    shares = plan_summary.shares(texts, new)
    if shares and now.get("subject_minutes") != was.get("subject_minutes"):
        lines.append(texts("card_shares", shares=shares))
    if (aims := plan_summary.aims(texts, new)) != plan_summary.aims(
        texts, {**old, "subjects": new["subjects"]}
    ):
        lines.append(texts("change_aim", aim=aims or texts.plain("none")))
    return [*lines, *_of_subjects(texts, old, new), *_on_the_way(texts, was, now)]


def lost_edits(texts: Texts, old: Plan, new: Plan) -> list[str]:
    """A line on the tasks that a tutor wrote or changed, and that the new version does not have."""
    titles = dict.fromkeys(task["title"] for task in manual_edits.lost(old, new))
    return [texts("edits_not_kept", tasks=shorten(texts.series(titles), 120))] if titles else []


def _of_subjects(texts: Texts, old: Plan, new: Plan) -> list[str]:
    was, now, none = old["limits"], new["limits"], texts.plain("none")
    both = [name for name in new["subjects"] if name in old["subjects"]]
    before, after = exams_of(was, both), exams_of(now, both)
    lines: list[str] = []
    for name in both:
        if ("exams" in was or "exams" in now) and before.get(name) != after.get(name):
            one, other = before.get(name, none), after.get(name, none)
            lines.append(texts("change_exam_of", subject=name, old=one, new=other))
        if (goal := new.get("goals", {}).get(name, {})) != old.get("goals", {}).get(name, {}):
            terms = plan_terms.goal_text(texts, goal) or none
            lines.append(texts("of_subject", subject=name, value=terms))
    return lines


def _on_the_way(texts: Texts, was: Limits, now: Limits) -> list[str]:
    none = texts.plain("none")
    lines: list[str] = []
    if now.get("mock_exams") != was.get("mock_exams"):
        lines.append(texts("terms_mocks", mocks=plan_terms.mocks(texts, now) or none))
    if now.get("paper_days") != was.get("paper_days"):
        days = texts.series(map(texts.weekday, now.get("paper_days", [])))
        lines.append(texts("terms_papers", days=days or none))
    if now.get("learn_by") != was.get("learn_by"):
        lines.append(texts("terms_learn_by", date=now.get("learn_by", none)))
    return lines
