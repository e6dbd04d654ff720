"""Checks any calendar against a student's limits."""

from collections.abc import Sequence
from datetime import date

from schedules.study_plans.topic_order import prerequisites
from schedules.study_plans.types import MOCK_WINDOW, Day, Limits, Topic


def violations(days: list[Day], limits: Limits, topics: Sequence[Topic] = ()) -> list[str]:
    """One sentence for each broken limit. With `topics`, prerequisites are checked too.

    It shares no arithmetic with `lay_out`, so it can judge it.
    """
    needs = prerequisites(topics)
    found = []
    end = date.fromisoformat(limits["end"])
    learned = {(name, title) for name, own in limits.get("learned", {}).items() for title in own}
    previous = date.min
    for day in days:
        name = day["date"]
        try:
            when = date.fromisoformat(name)
        except ValueError:
            found.append(f"{name} is not a date")
            continue
        total = sum(task["minutes"] for task in day["tasks"])
        # A rest day has a sentence of its own below.
        whole = limits.get("weekday_minutes", [0] * 7)[when.weekday()] or limits["minutes"]
        free = max(whole - max(limits.get("busy", {}).get(name, 0), 0), 0)
        checks = [
            (when <= previous, "is repeated or out of order"),
            (when < date.fromisoformat(limits["start"]), "is before the start"),
            (limits["exam"] and when >= end, "is not before the exam"),
            (not limits["exam"] and when > end, "is after the end"),
            (when.weekday() in limits["rest_days"], "is a rest day"),
            (when.isoformat() in limits["blocked"], "is blocked"),
            (not day["tasks"], "has no tasks"),
            (total > free, f"takes {total} minutes, over {free}"),
        ]
        for task in day["tasks"]:
            key = (task["subject"], task["title"])
            checks.append((task["minutes"] < 1, f"gives {task['title']} no time"))
            if task["kind"] == "learn":
                for _, title in sorted(needs.get(key, set()) - learned):
                    checks.append((True, f"teaches {task['title']} before {title}"))
                learned.add(key)
            elif task["kind"] == "mock":
                near = limits["exam"] and (end - when).days <= MOCK_WINDOW
                checks.append((not near, "has a mock with no exam near"))
            else:
                checks.append((key not in learned, f"uses {task['title']} before it is learned"))
        found += [f"{name} {problem}" for broken, problem in checks if broken]
        previous = when
    return found
