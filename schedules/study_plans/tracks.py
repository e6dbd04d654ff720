"""Shares each day's minutes among subjects that have their own exams or their own minutes."""

import math
from dataclasses import dataclass, field
from datetime import date, timedelta

from schedules.study_plans.types import MIN_MINUTES, Limits, Task, Topic, exam_of, mock_dates

SHORTEST_LESSON = 15
# Up to one in this many of the days before a mock exam is review, within its last week.
_REVIEW_SHARE = 7


@dataclass(slots=True, eq=False)
class Track:
    """Subjects with the same exams, which are laid out together. Most plans have only one."""

    topics: list[Topic]
    exam: str | None
    mocks: tuple[str, ...] = ()
    # Its minutes by date, and those that are kept for review before a mock exam.
    minutes: dict[date, int] = field(default_factory=dict)
    before_mocks: dict[date, int] = field(default_factory=dict)
    # The days that have a test already.
    tested: frozenset[date] = frozenset()

    def is_open(self, day: date) -> bool:
        name = day.isoformat()
        return (not self.exam or name < self.exam) and name not in self.mocks


def track_of(limits: Limits, subject: str) -> tuple[str | None, tuple[str, ...], str]:
    """Subjects for which this is equal share a track."""
    alone = subject if limits.get("subject_minutes") else ""
    return exam_of(limits, subject), tuple(mock_dates(limits, subject)), alone


def tracks_of(
    topics: list[Topic], limits: Limits, free: dict[date, int], fixed: dict[date, list[Task]]
) -> list[Track]:
    """The tracks, the first exam first, sharing what the `fixed` tasks leave of `free`."""
    tested = frozenset(day for day, own in fixed.items() if any(t["kind"] == "mock" for t in own))
    found: dict[object, Track] = {}
    by_subject: dict[str, Track] = {}
    for topic in topics:
        if (subject := topic["subject"]) not in by_subject:
            exam, mocks, _ = name = track_of(limits, subject)
            by_subject[subject] = found.setdefault(name, Track([], exam, mocks, tested=tested))
        by_subject[subject].topics.append(topic)
    tracks = sorted(found.values(), key=lambda track: (not track.exam, track.exam or ""))
    _deal(tracks, by_subject, limits, free, fixed)
    for track in tracks:
        _keep_for_review(track)
    return tracks


def weight_of(topic: Topic) -> float:
    # Weights can come from a model.
    return 1.0 if math.isnan(topic["weight"]) else min(max(topic["weight"], 0.1), 10.0)


def split(minutes: int, parts: int) -> list[int]:
    """Near-equal parts, in fives of minutes but for the last."""
    each, longer = divmod(minutes // 5, parts)
    lengths = [5 * (each + (part < longer)) for part in range(parts)]
    lengths[-1] += minutes % 5
    return lengths


def _deal(
    tracks: list[Track],
    by_subject: dict[str, Track],
    limits: Limits,
    free: dict[date, int],
    fixed: dict[date, list[Task]],
) -> None:
    """Each day goes to the tracks that are owed most of their share so far."""
    days = {track: [day for day in free if track.is_open(day)] for track in tracks}
    own = limits.get("subject_minutes", {})
    weights = {track: _rate(track, len(days[track]), own) for track in tracks}
    eves = {track: _eves(track, days[track]) for track in tracks}
    # Topics to a day, if each is to have a sitting.
    crowd = sum(len(track.topics) / (len(days[track]) or math.inf) for track in tracks)
    owed = dict.fromkeys(tracks, 0.0)
    for day, whole in free.items():
        if not (playing := [track for track in tracks if track.is_open(day)]):
            continue
        # Minutes that were asked for one subject do not pass to another when its exam is over.
        total = sum(weights[track] for track in (tracks if own else playing))
        shares = {track: whole * weights[track] / total for track in playing}
        left = min(max(round(sum(shares.values()) / 5) * 5, MIN_MINUTES), whole)
        left = whole if len(playing) == len(tracks) or not own else left
        for track, share in shares.items():
            owed[track] += share
        for task in fixed.get(day, ()):
            left -= task["minutes"]
            if task["subject"] in by_subject:
                owed[by_subject[task["subject"]]] -= task["minutes"]
        if left < MIN_MINUTES:
            continue
        if len(tracks) == 1:
            tracks[0].minutes[day] = left
        elif own and min(shares.values()) >= MIN_MINUTES:
            _to_each(playing, owed, day, left)
        else:
            last_day = [track for track in playing if day in eves[track]]
            _by_turns(last_day or playing, owed, day, left, crowd)


def _rate(track: Track, days: int, own: dict[str, int]) -> float:
    """Its own minutes, or else its work for each day that it has: a near exam gets more."""
    if own:
        return own.get(track.topics[0]["subject"]) or sum(own.values()) / len(own)
    return sum(map(weight_of, track.topics)) / (days or 1)


def _eves(track: Track, days: list[date]) -> set[date]:
    """Its last study day before each of its exams."""
    exams = filter(None, [*track.mocks, track.exam])
    return {max((day for day in days if str(day) < exam), default=date.min) for exam in exams}


def _to_each(tracks: list[Track], owed: dict[Track, float], day: date, left: int) -> None:
    for track in sorted(tracks, key=lambda track: -owed[track]):
        minutes = min(round(owed[track] / 5) * 5, left)
        if minutes >= MIN_MINUTES:
            track.minutes[day] = minutes
            owed[track] -= minutes
            left -= minutes
        # Only the rounding is carried on, so that no subject has a day much unlike the others.
        owed[track] = min(max(owed[track], -2.5), 2.5)


def _by_turns(
    tracks: list[Track], owed: dict[Track, float], day: date, left: int, crowd: float
) -> None:
    sittings = max(math.ceil(left / 60), 2 if left >= 40 else 1, math.ceil(crowd * 4 / 3))
    for minutes in split(left, min(sittings, left // SHORTEST_LESSON or 1)):
        track = max(tracks, key=owed.__getitem__)
        track.minutes[day] = track.minutes.get(day, 0) + minutes
        owed[track] -= minutes


def _keep_for_review(track: Track) -> None:
    subjects = len({topic["subject"] for topic in track.topics})
    for mock in map(date.fromisoformat, track.mocks):
        before = [day for day in track.minutes if day < mock]
        count = min(len(before) // _REVIEW_SHARE, subjects + 1)
        for day in before[len(before) - count :]:
            if mock - day <= timedelta(7):
                track.before_mocks[day] = track.minutes.pop(day)
    track.before_mocks = dict(sorted(track.before_mocks.items()))
