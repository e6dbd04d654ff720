"""How two versions of a plan differ in their limits and aims, in words."""

from graph.documents import plan_summary
from graph.texts import Texts
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import week_of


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
    if new["remind_at"] != old["remind_at"]:
        lines.append(texts("change_time", old=old["remind_at"], new=new["remind_at"]))
    shares = plan_summary.shares(texts, new)
    if shares and now.get("subject_minutes") != was.get("subject_minutes"):
        lines.append(texts("card_shares", shares=shares))
    if (aims := plan_summary.aims(texts, new)) != plan_summary.aims(
        texts, {**old, "subjects": new["subjects"]}
    ):
        lines.append(texts("change_aim", aim=aims or texts.plain("none")))
    return lines
