"""Lays topics on a calendar."""

import math
from collections import Counter, deque
from dataclasses import dataclass
from datetime import date, timedelta

from schedules.study_plans import topic_order
from schedules.study_plans.types import (
    MAX_DAYS,
    MAX_MINUTES,
    MAX_TOPICS,
    MIN_MINUTES,
    MOCK_WINDOW,
    Day,
    Kind,
    Layout,
    Limits,
    Phase,
    Task,
    Topic,
    free_on,
    share_learned,
)
from schedules.study_plans.validate import violations

__all__ = [
    "MAX_DAYS",
    "MAX_MINUTES",
    "MAX_TOPICS",
    "MIN_MINUTES",
    "Day",
    "Kind",
    "Layout",
    "Limits",
    "Phase",
    "Task",
    "Topic",
    "capacity",
    "free_minutes",
    "lay_out",
    "violations",
]

_Needs = dict[topic_order.Key, set[topic_order.Key]]
# The minutes of each sitting, by date.
_Slots = dict[date, list[int]]

_REVIEW_GAPS = (1, 3, 7, 14, 30, 60)  # days
_SHORTEST_LESSON = 15
_LONGEST_TASK = 90
_SHORTEST_MOCK = 20
_LONGEST_MOCK = 120


@dataclass(slots=True, eq=False)
class _Progress:
    """How far the calendar has taken one topic. Days are ordinals."""

    topic: Topic
    weight: float
    # The share of its lessons that is still to be had.
    left: float
    spent: int = 0
    seen: int = 0
    reviews: int = 0
    due: int = 0

    def work(self, kind: Kind, minutes: int, day: int) -> Task:
        if not self.spent:
            self.due = day + _REVIEW_GAPS[0]
        if kind == "review":
            self.reviews += 1
            self.due = day + _REVIEW_GAPS[min(self.reviews, len(_REVIEW_GAPS) - 1)]
        self.spent += minutes
        self.seen = day
        topic = self.topic
        task = Task(
            kind=kind,
            subject=topic["subject"],
            title=topic["title"],
            source=topic["source"],
            minutes=minutes,
        )
        if kind != "review" and topic.get("task"):
            task["detail"] = topic["task"]
        if kind != "review" and topic.get("outcome"):
            task["outcome"] = topic["outcome"]
        return task


def lay_out(topics: list[Topic], limits: Limits) -> Layout:
    """A plan that learns, then practises, then revises. The same input gives the same plan.

    When time is short each subject loses its last topics, so no prerequisite goes missing.
    A topic that is learned already is only practised and reviewed.
    """
    free = free_minutes(limits)
    if not topics or not free:
        return Layout(days=[], left_out=list(topics))

    left = [1 - share_learned(limits, topic) for topic in topics]
    count, share = sum(map(bool, left)), sum(left) / len(left)
    learning, practising, revising = _shape(free, count, limits["exam"], share)
    needs = topic_order.prerequisites(topics)
    order = topic_order.in_order(topics, needs)
    cut = [place for place in order if left[place]][_room(learning, revising) :]
    places = [place for place in order if place not in cut]
    kept = [_Progress(topics[place], _weight(topics[place]), left[place]) for place in places]
    _share_out(kept, limits.get("subject_minutes", {}))

    days = _learn(kept, learning, needs)
    days += _practise(kept, practising)
    days += _revise(kept, revising, limits)
    return Layout(days=days, left_out=[each for n, each in enumerate(topics) if n not in places])


def capacity(topics: int, limits: Limits) -> int:
    """How many of that many topics `lay_out` keeps."""
    free = free_minutes(limits)
    if not topics or not free:
        return 0
    learning, _, revising = _shape(free, topics, limits["exam"])
    return min(_room(learning, revising), topics, MAX_TOPICS)


def free_minutes(limits: Limits) -> dict[date, int]:
    """Each study day, with the minutes that this plan may use."""
    start = date.fromisoformat(limits["start"])
    span = (date.fromisoformat(limits["end"]) - start).days + (0 if limits["exam"] else 1)
    free = {}
    for offset in range(span):
        day = start + timedelta(days=offset)
        if (minutes := free_on(limits, day.isoformat())) < MIN_MINUTES:
            continue
        gentle = offset < 7 and limits.get("gentle")
        free[day] = max(round(minutes * 2 / 15) * 5, MIN_MINUTES) if gentle else minutes
    return free


def _weight(topic: Topic) -> float:
    # Weights can come from a model.
    return 1.0 if math.isnan(topic["weight"]) else min(max(topic["weight"], 0.1), 10.0)


def _share_out(topics: list[_Progress], minutes: dict[str, int]) -> None:
    """Scales the weights so that each subject's add up to its minutes, or else to the average."""
    if not minutes:
        return
    totals: dict[str, float] = {}
    for each in topics:
        totals[each.topic["subject"]] = totals.get(each.topic["subject"], 0) + each.weight
    average = sum(minutes.values()) / len(minutes)
    for each in topics:
        subject = each.topic["subject"]
        each.weight *= minutes.get(subject, average) / totals[subject]


def _shape(
    free: dict[date, int], topics: int, exam: bool, left: float = 1
) -> tuple[_Slots, _Slots, _Slots]:
    """The sittings of the learning, the practising and the revising days.

    `left` is the share of all lessons that is still to be had, and `topics` those that have any.
    """
    days, minutes, topics = len(free), max(free.values()), min(topics, MAX_TOPICS)
    if exam:
        revising = min(max(round(days * 0.18), 1), MOCK_WINDOW) if days >= 3 else 0
    else:
        revising = min(max(days // 10, 1), 7) if days >= 5 else 0
    learning = days - revising - min(days // 6, 45)
    if left < 1:
        # The lessons that are left keep the pace that they had in the whole plan.
        learning = math.ceil(days * learning * left / (days - learning * (1 - left))) if left else 0

    # Shorter sittings are the first answer to a crowded plan, and less practice the second.
    sittings = max(math.ceil(minutes / 60), 2 if minutes >= 40 else 1)
    full_days = sum(list(free.values())[:learning]) / minutes or 1
    roomy = min(math.ceil(2 * topics / full_days), minutes // 20)
    tight = min(math.ceil(topics * 4 / 3 / full_days), minutes // _SHORTEST_LESSON)
    sittings = max(sittings, roomy, tight)
    splits = {
        each: _split(each, min(math.ceil(sittings * each / minutes), each // _SHORTEST_LESSON or 1))
        for each in set(free.values())
    }
    slots = [(day, splits[each]) for day, each in free.items()]
    room = sum(len(lengths) for _, lengths in slots[:learning])
    while room < topics and learning < days - revising:
        room += len(slots[learning][1])
        learning += 1
    last = days - revising
    return dict(slots[:learning]), dict(slots[learning:last]), dict(slots[last:])


def _room(learning: _Slots, revising: _Slots) -> int:
    room = sum(map(len, learning.values()))
    # With no day for revision, some of the lessons' time goes to practice.
    return room if revising else room - room // 4


def _split(minutes: int, parts: int) -> list[int]:
    """Near-equal parts, in fives of minutes but for the last."""
    each, longer = divmod(minutes // 5, parts)
    lengths = [5 * (each + (part < longer)) for part in range(parts)]
    lengths[-1] += minutes % 5
    return lengths


def _lessons(topics: list[_Progress], count: int, needs: _Needs) -> deque[tuple[_Progress, Kind]]:
    """`count` sittings shared by weight, each topic's alternating between learning and practice."""
    shares = dict.fromkeys(topics, 1)
    for _ in range(count - len(topics)):
        shares[min(topics, key=lambda each: (shares[each] + 0.5) / (each.weight * each.left))] += 1
    taught = {topic_order.key(each.topic) for each in topics}
    needs = {topic: first & taught for topic, first in needs.items()}
    lessons: deque[tuple[_Progress, Kind]] = deque()
    had: Counter[int] = Counter()
    for place in topic_order.sittings(
        [each.topic for each in topics], list(shares.values()), needs
    ):
        lessons.append((topics[place], "practise" if had[place] % 2 else "learn"))
        had[place] += 1
    return lessons


def _learn(topics: list[_Progress], slots: _Slots, needs: _Needs) -> list[Day]:
    total = sum(map(len, slots.values()))
    new = [each for each in topics if each.left]
    spare = min(total // 4, total - len(new))
    lessons = _lessons(new, total - spare, needs)
    # Earlier lessons count at the rate of those to come, or their topics would get all practice.
    rate = (
        sum(map(sum, slots.values())) / sum(each.weight * each.left for each in new) if new else 1
    )
    for each in topics:
        each.spent = math.ceil(rate * each.weight * (1 - each.left))
    days = []
    position = 0
    for day, lengths in slots.items():
        tasks = []
        for minutes in lengths:
            position += 1
            is_spare = position * spare // total > (position - 1) * spare // total
            if is_spare:
                tasks += _consolidate([each for each in topics if each.spent], minutes, day)
            else:
                topic, kind = lessons.popleft()
                tasks.append(topic.work(kind, minutes, day.toordinal()))
        days.append(_day(day, "learn", tasks))
    return days


def _consolidate(topics: list[_Progress], minutes: int, day: date) -> list[Task]:
    """One sitting for the reviews most overdue, or else for practice."""
    today = day.toordinal()
    due = sorted((each for each in topics if each.due <= today), key=lambda each: each.due)
    if due:
        return _review(due[: max(minutes // _SHORTEST_LESSON, 1)], minutes, day)
    return [_drill(topics, minutes, day)]


def _review(topics: list[_Progress], minutes: int, day: date) -> list[Task]:
    lengths = _split(minutes, len(topics))
    return [
        topic.work("review", length, day.toordinal())
        for topic, length in zip(topics, lengths, strict=True)
    ]


def _drill(topics: list[_Progress], minutes: int, day: date) -> Task:
    """Practice for the topic that has had least time for its weight."""
    topic = min(topics, key=lambda each: (each.spent / each.weight, each.seen))
    return topic.work("practise", minutes, day.toordinal())


def _practise(topics: list[_Progress], slots: _Slots) -> list[Day]:
    days = []
    position = 0
    for day, lengths in slots.items():
        tasks = []
        for minutes in lengths:
            position += 1
            if position % 3 == 0:
                tasks += _consolidate(topics, minutes, day)
            else:
                tasks.append(_drill(topics, minutes, day))
        days.append(_day(day, "practise", tasks))
    return days


def _mocks(topics: list[_Progress], slots: _Slots, limits: Limits) -> dict[date, Task]:
    """A mock every third day, by turns for each subject, with a day left to learn from the last."""
    dates, exam = list(slots), date.fromisoformat(limits["end"])
    subjects = list(dict.fromkeys(each.topic["subject"] for each in topics))
    mocks: dict[date, Task] = {}
    for day in dates[-2::-3][::-1] if len(dates) > 1 else dates:
        minutes = min(sum(slots[day]) // (1 if len(dates) >= 3 else 2) // 5 * 5, _LONGEST_MOCK)
        if limits["exam"] and minutes >= _SHORTEST_MOCK and (exam - day).days <= MOCK_WINDOW:
            name = subjects[len(mocks) % len(subjects)]
            mocks[day] = Task(kind="mock", subject=name, title=name, source="", minutes=minutes)
    return mocks


def _revise(topics: list[_Progress], slots: _Slots, limits: Limits) -> list[Day]:
    """Mocks and practice, ending with a last look at as many topics as there is time for."""
    mocks = _mocks(topics, slots, limits)
    sittings = dict(slots)
    for day, mock in mocks.items():
        left = sum(slots[day]) - mock["minutes"]
        sittings[day] = _split(left, math.ceil(left / max(slots[day]))) if left >= 20 else []
    remaining = sum(len(lengths) for lengths in sittings.values())
    waiting = sorted(topics, key=lambda each: each.seen)
    days = []
    for day in slots:
        tasks = [mocks[day]] if day in mocks else []
        for minutes in sittings[day]:
            if len(waiting) >= remaining:
                count = min(math.ceil(len(waiting) / remaining), max(minutes // MIN_MINUTES, 1))
                tasks += _review(waiting[:count], minutes, day)
                del waiting[:count]
            elif remaining % 2:
                tasks += _consolidate(topics, minutes, day)
            else:
                tasks.append(_drill(topics, minutes, day))
            remaining -= 1
        days.append(_day(day, "revise", tasks))
    return days


def _day(day: date, phase: Phase, tasks: list[Task]) -> Day:
    """Joins sittings of the same work, as long as the result can be sat through."""
    joined: list[Task] = []
    for task in tasks:
        for earlier in joined:
            same = {**earlier, "minutes": 0} == {**task, "minutes": 0}
            if same and earlier["minutes"] + task["minutes"] <= _LONGEST_TASK:
                earlier["minutes"] += task["minutes"]
                break
        else:
            joined.append(task)
    return Day(date=day.isoformat(), phase=phase, tasks=joined)
