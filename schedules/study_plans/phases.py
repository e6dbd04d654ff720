"""Lays topics that share an exam on their days: learning, then practice, then revision."""

import math
from collections import Counter, deque
from dataclasses import dataclass
from datetime import date

from schedules.study_plans import topic_order
from schedules.study_plans.mock_tests import LONGEST_MOCK, SHORTEST_MOCK, mock_test
from schedules.study_plans.tracks import SHORTEST_LESSON, Track, split, weight_of
from schedules.study_plans.types import (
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
    share_learned,
)

_Needs = dict[topic_order.Key, set[topic_order.Key]]
# The minutes of each sitting, by date.
_Slots = dict[date, list[int]]

_REVIEW_GAPS = (1, 3, 7, 14, 30, 60)  # days
LONGEST_TASK = 90
_REVIEW_MINUTES = 30
_EARLY_MOCK = 0.4  # of the study days
_MOST_REVIEWS = 2  # in one sitting, so that a long day is not a long list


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


def lay_track(track: Track, limits: Limits) -> Layout:
    topics = track.topics
    if not track.minutes:
        return Layout(days=[], left_out=list(topics))
    left = [1 - share_learned(limits, topic) for topic in topics]
    count, share = sum(map(bool, left)), sum(left) / len(left)
    learning, practising, revising = _shape(track, count, limits, share)
    needs = topic_order.prerequisites(topics)
    order = topic_order.in_order(topics, needs)
    cut = [place for place in order if left[place]][_room(learning, revising) :]
    places = [place for place in order if place not in cut]
    kept = [_Progress(topics[place], weight_of(topics[place]), left[place]) for place in places]

    days = _learn(kept, learning, needs)
    days += _practise(kept, practising)
    days += _revise(kept, revising, track)
    days += _look_back(kept, days, track.before_mocks)
    return Layout(days=days, left_out=[each for n, each in enumerate(topics) if n not in places])


def room_for(track: Track, topics: int, limits: Limits) -> int:
    """How many of that many topics `lay_track` keeps."""
    if not topics or not track.minutes:
        return 0
    learning, _, revising = _shape(track, topics, limits)
    return min(_room(learning, revising), topics, MAX_TOPICS)


def _shape(
    track: Track, topics: int, limits: Limits, left: float = 1
) -> tuple[_Slots, _Slots, _Slots]:
    """The sittings of the learning, the practising and the revising days.

    `left` is the share of all lessons that is still to be had, and `topics` those that have any.
    """
    free = track.minutes
    days, minutes, topics = len(free), max(free.values()), min(topics, MAX_TOPICS)
    if track.exam:
        revising = min(max(round(days * 0.18), 1), MOCK_WINDOW) if days >= 3 else 0
    else:
        revising = min(max(days // 10, 1), 7) if days >= 5 else 0
    learning = days - revising - min(days // 6, 45)
    if left < 1:
        # The lessons that are left keep the pace that they had in the whole plan.
        learning = math.ceil(days * learning * left / (days - learning * (1 - left))) if left else 0
    # A date that is past, or that would leave no day for lessons, binds nothing.
    latest = sum(str(day) < limits.get("learn_by", "") for day in free) or days
    # A mock exam tests the whole course, so lessons aim to end before one that is not early.
    before = (sum(str(day) < mock for day in free) for mock in track.mocks)
    learning = min([learning, latest, *(n for n in before if n >= days * _EARLY_MOCK)])

    # Shorter sittings are the first answer to a crowded plan, and less practice the second.
    sittings = max(math.ceil(minutes / 60), 2 if minutes >= 40 else 1)
    full_days = sum(list(free.values())[:learning]) / minutes or 1
    roomy = min(math.ceil(2 * topics / full_days), minutes // 20)
    tight = min(math.ceil(topics * 4 / 3 / full_days), minutes // SHORTEST_LESSON)
    sittings = max(sittings, roomy, tight)
    splits = {
        each: split(each, min(math.ceil(sittings * each / minutes), each // SHORTEST_LESSON or 1))
        for each in set(free.values())
    }
    slots = [(day, splits[each]) for day, each in free.items()]
    room = sum(len(lengths) for _, lengths in slots[:learning])
    while room < topics and learning < min(days - revising, latest):
        room += len(slots[learning][1])
        learning += 1
    last = days - revising
    return dict(slots[:learning]), dict(slots[learning:last]), dict(slots[last:])


def _room(learning: _Slots, revising: _Slots) -> int:
    room = sum(map(len, learning.values()))
    # With no day for revision, some of the lessons' time goes to practice.
    return room if revising else room - room // 4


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
        count = min(max(minutes // SHORTEST_LESSON, 1), _MOST_REVIEWS)
        return _review(due[:count], minutes, day)
    return [_drill(topics, minutes, day)]


def _review(topics: list[_Progress], minutes: int, day: date) -> list[Task]:
    lengths = split(minutes, len(topics))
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


def _mocks(topics: list[_Progress], slots: _Slots, track: Track) -> dict[date, Task]:
    """A mock on the longest of every three days, by turns for each subject, but not on the last."""
    if not track.exam:
        return {}
    dates, exam = list(slots), date.fromisoformat(track.exam)
    subjects = list(dict.fromkeys(each.topic["subject"] for each in topics))
    mocks: dict[date, Task] = {}
    choices = dates[-2::-1] or dates
    threes = (choices[start : start + 3] for start in range(0, len(choices), 3))
    for day in sorted(max(three, key=lambda day: sum(slots[day])) for three in threes):
        minutes = min(sum(slots[day]) // (1 if len(dates) >= 3 else 2) // 5 * 5, LONGEST_MOCK)
        near = (exam - day).days <= MOCK_WINDOW
        if near and minutes >= SHORTEST_MOCK and day not in track.tested:
            mocks[day] = mock_test(subjects[len(mocks) % len(subjects)], minutes)
    return mocks


def _revise(topics: list[_Progress], slots: _Slots, track: Track) -> list[Day]:
    """Mocks and practice, ending with a last look at as many topics as there is time for."""
    mocks = _mocks(topics, slots, track)
    sittings = dict(slots)
    for day, mock in mocks.items():
        left = sum(slots[day]) - mock["minutes"]
        sittings[day] = split(left, math.ceil(left / max(slots[day]))) if left >= 20 else []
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


def _look_back(topics: list[_Progress], days: list[Day], minutes: dict[date, int]) -> list[Day]:
    """The days before a mock exam review what has been begun, the longest unseen first."""
    by_name = {topic_order.key(each.topic): each for each in topics}
    seen = {name: "" for name, each in by_name.items() if each.left < 1}
    coming, reviews = deque(days), []
    for day, length in minutes.items():
        while coming and coming[0]["date"] < str(day):
            past = coming.popleft()
            worked = (task for task in past["tasks"] if task["kind"] != "mock")
            seen |= {(task["subject"], task["title"]): past["date"] for task in worked}
        count = max(length // _REVIEW_MINUTES, 1)
        if oldest := sorted(seen, key=seen.__getitem__)[:count]:
            seen |= dict.fromkeys(oldest, str(day))
            length = min(length, len(oldest) * LONGEST_TASK)
            reviews.append(
                _day(day, "practise", _review([by_name[n] for n in oldest], length, day))
            )
    return reviews


def joined(tasks: list[Task]) -> list[Task]:
    """Sittings of the same work become one task, as long as it can be sat through."""
    found: list[Task] = []
    for task in tasks:
        for place, earlier in enumerate(found):
            minutes = earlier["minutes"] + task["minutes"]
            if earlier["title"] == task["title"] and minutes <= LONGEST_TASK:
                whole: Task = {**task, "minutes": minutes}
                if whole == {**earlier, "minutes": minutes}:
                    found[place] = whole
                    break
        else:
            found.append(task)
    return found


def _day(day: date, phase: Phase, tasks: list[Task]) -> Day:
    return Day(date=day.isoformat(), phase=phase, tasks=joined(tasks))
