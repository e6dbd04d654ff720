"""A student's day: their plans with undone work rescheduled, and the text that lists it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import takewhile
from operator import itemgetter

from sqlalchemy import Connection

from graph.context.turn import Turn
from graph.daily import task_list
from graph.texts import Markdown, Texts, shorten
from graph.weeks.shown import as_shown
from memory.people import roster
from schedules.progress import plan_progress
from schedules.progress.mistake_book import REVIEW_MINUTES, ROUND
from schedules.study_plans import catch_up, plan_store
from schedules.study_plans.layout import Day, Task
from schedules.study_plans.plan_store import Plan, SavedPlan
from schedules.study_plans.types import minutes_on
from schedules.timers import push_policy, timer_store
from schedules.timers.purposes import Purpose
from schedules.timers.timer_store import Reminder

# With more different lists than this, a group's push gives each a single line.
MAX_FULL_BLOCKS = 5
LINE_LENGTH = 90
# With more students than this, it names nobody, and shows a list if one in so many have it.
MAX_NAMED = 8
SHARE_LISTED = 4
_SEEN_OF_A_TASK = itemgetter("kind", "subject", "title", "minutes")
# Making room to review mistakes never shortens a task below this many minutes.
SHORTEST_TASK = 5


@dataclass(frozen=True, slots=True)
class RunningPlan:
    """A live plan as it stands on one day."""

    saved: SavedPlan
    outcomes: dict[str, str]
    # The timer of its daily push; None until the plan is approved.
    push: Reminder | None
    today: str
    # Whether undone work has just been moved, which is still to be saved.
    moved: bool = False
    # Set on the first plan of a list only: the mistakes to review, and the day's free minutes.
    reviews: int = 0
    spare: int = 0
    # By date, the tasks that the student named as done.
    tasks_done: dict[str, list[Task]] = field(default_factory=dict)
    # Whether it has undone work that is still to be moved, so that its day may yet change.
    behind: bool = False
    # If `moved`, the days as they are stored.
    moved_from: list[Day] = field(default_factory=list)

    @property
    def day(self) -> Day | None:
        return next((day for day in self.saved.plan["days"] if day["date"] == self.today), None)

    @property
    def outcome(self) -> str | None:
        outcome = self.outcomes.get(self.today)
        # In a plan that is not paused, a paused day is one that the student was excused from.
        return None if outcome == "paused" and self.saved.status != "active" else outcome

    @property
    def done(self) -> list[Task]:
        """The day's tasks that are known to be done."""
        if self.day and self.outcome == "done":
            return self.day["tasks"]
        return self.tasks_done.get(self.today, [])

    @property
    def left(self) -> list[Task]:
        return catch_up.without(self.day["tasks"], self.done) if self.day else []

    @property
    def streak(self) -> int:
        return plan_progress.streak(self.saved.plan["days"], self.outcomes, self.today)


@dataclass(frozen=True, slots=True)
class Entry:
    """One student in a push."""

    name: str
    texts: Texts
    courses: list[RunningPlan]


def load(sql: Connection, person_id: str, today: str) -> list[RunningPlan]:
    return load_all(sql, {person_id: today})[person_id]


def load_all(sql: Connection, todays: dict[str, str]) -> dict[str, list[RunningPlan]]:
    """The plans of several students, given each one's date by their id."""
    daily = timer_store.daily(sql, todays)
    courses: dict[str, list[RunningPlan]] = {person_id: [] for person_id in todays}
    live = plan_store.live_with_outcomes(sql, todays)
    done = plan_store.tasks_done(sql, [saved.id for saved, _ in live])
    for saved, outcomes in live:
        push, today = daily.get(saved.id), todays[saved.person_id]
        course = RunningPlan(saved, outcomes, push, today, tasks_done=done[saved.id])
        courses[saved.person_id].append(course)
    return courses


def caught_up(courses: list[RunningPlan]) -> list[RunningPlan]:
    """Reschedule undone work, one plan at a time so that two never take the same free minutes."""
    courses = list(courses)
    for index, course in enumerate(courses):
        saved = course.saved
        if saved.status != "active":
            continue
        busy = plan_store.minutes_by_date([each.saved for each in courses], but=saved.id)
        plan = catch_up.catch_up(saved.plan, course.outcomes, course.today, busy, course.tasks_done)
        if plan is not saved.plan:
            moved, stored = replace(saved, plan=plan), course.moved_from or saved.plan["days"]
            courses[index] = replace(course, saved=moved, moved=True, moved_from=stored)
    return courses


def as_they_stand(courses: list[RunningPlan]) -> list[RunningPlan]:
    """In place of `caught_up`, which takes far longer: it only notes which plans are behind."""
    return [replace(each, behind=True) if _is_behind(each) else each for each in courses]


def _is_behind(course: RunningPlan) -> bool:
    plan = course.saved.plan
    past = takewhile(lambda day: day["date"] < course.today, plan["days"])
    since = plan.get("caught_up", "")
    return any(day["date"] >= since and course.outcomes.get(day["date"]) != "done" for day in past)


def caught_up_for(sql: Connection, coming: list[Reminder], now: float) -> dict[str, Plan]:
    """By id, the plans that these pushes would reschedule if sent on time today, rescheduled."""
    options = roster.options_of(sql, {each.person_id for each in coming})
    todays, wanted = {}, set()
    for each in coming:
        own = options.get(each.person_id, {})
        at = push_policy.first_allowed(own, each.timezone, each.due_at or now)
        today = push_policy.local_day(now, each.timezone)
        if at == each.due_at and push_policy.local_day(at, each.timezone) == today:
            todays[each.person_id] = today
            wanted.add(each.plan_id)
    courses = (course for own in load_all(sql, todays).values() for course in caught_up(own))
    return _to_save(course for course in courses if course.saved.id in wanted)


def _to_save(courses: Iterable[RunningPlan]) -> dict[str, Plan]:
    return {c.saved.id: {**c.saved.plan, "moved_from": c.moved_from} for c in courses if c.moved}


def save_caught_up(turn: Turn, courses: list[RunningPlan]) -> None:
    """Save rescheduled work. If some did not fit, set a timer to ask the tutor for more time."""
    if moved := _to_save(courses):
        turn.write(plan_store.move_days, moved)
    for course in courses:
        plan = course.saved.plan
        short = plan.get("caught_up") == course.today and plan.get("owed")
        # Asking writes to the student too, so it waits for a day on which they are expected.
        away = course.outcome == "paused" or course.today in plan["limits"].get("holidays", ())
        if short and not (away or plan.get("tutor_asked")) and course.push:
            replan = push_policy.once(course.push, Purpose.REPLAN, turn.now, turn.now)
            turn.write(timer_store.add, replan)


def with_reviews(shown: list[RunningPlan], live: list[RunningPlan], due: int) -> list[RunningPlan]:
    """`shown` with the `due` reviews of mistakes added. `live` is all the student's plans."""
    if not shown or not due:
        return shown
    today = shown[0].today
    limits = [each.saved.plan["limits"] for each in shown]
    planned, listed = (
        plan_store.minutes_by_date([each.saved for each in some]).get(today, 0)
        for some in (live, shown)
    )
    gentle = any(
        each.get("gentle")
        and (date.fromisoformat(today) - date.fromisoformat(each["start"])).days < 7
        for each in limits
    )
    # Use no free minutes in a gentle first week, or if another chat's list could use them too.
    whole = min(filter(None, (minutes_on(each, today) for each in limits)), default=0)
    spare = 0 if gentle or planned > listed else whole - planned
    return [replace(shown[0], reviews=due, spare=max(spare, 0)), *shown[1:]]


def _fitted(courses: list[RunningPlan]) -> tuple[list[Day], int]:
    """What is left of the days, and how many reviews they make room for. Lessons are never cut."""
    days: list[Day] = [{**each.day, "tasks": each.left} for each in courses if each.day]
    if not days or not courses[0].reviews:
        return days, 0
    days, spare = deepcopy(days), courses[0].spare
    tasks = [task for day in days for task in day["tasks"]]
    # A task with questions needs all its minutes, and asks its topic's mistakes itself.
    tasks = [task for task in tasks if not task.get("questions")]
    soft = [task for kind in ("review", "practise") for task in tasks if task["kind"] == kind]
    slack = [max(task["minutes"] - SHORTEST_TASK, 0) for task in soft]
    count = min(courses[0].reviews, ROUND, (spare + sum(slack)) // REVIEW_MINUTES)
    needed = max(count * REVIEW_MINUTES - spare, 0)
    for task, most in zip(soft, slack, strict=True):
        task["minutes"] -= min(needed, most)
        needed -= min(needed, most)
    return days, count


def block(texts: Texts, courses: list[RunningPlan], *, brief: bool = False) -> Markdown:
    """All that one student has to do today. Every push and /today lists it through this."""
    days, reviews = _fitted(courses)
    listed = task_list.in_brief if brief else task_list.in_full
    lines: list[str] = []
    for course, day in zip((each for each in courses if each.day), days, strict=True):
        lines.append(listed(texts, as_shown(texts, course.saved.plan, day)["tasks"]))
    if reviews:
        lines.append(f"- {texts('book_task', count=reviews, minutes=reviews * REVIEW_MINUTES)}")
    elif courses and courses[0].reviews:
        lines.append(f"- {texts('book_no_room', count=courses[0].reviews)}")
    return Markdown("\n".join(lines))


def for_one(texts: Texts, courses: list[RunningPlan]) -> str:
    first = courses[0]
    dates = [day["date"] for day in first.saved.plan["days"]]
    listing = texts(
        "agenda" if len(courses) == 1 else "agenda_several",
        day=texts.day(first.today),
        subjects=texts.series(name for each in courses for name in each.saved.plan["subjects"]),
        number=dates.index(first.today) + 1,
        total=len(dates),
        tasks=block(texts, courses),
    )
    notes = []
    missed = max(
        catch_up.missed(each.saved.plan["days"], each.outcomes, each.today) for each in courses
    )
    if missed > 1:
        notes.append(texts("days_missed", count=missed))
    if any(each.saved.plan.get("caught_up") == each.today for each in courses):
        owed = any(each.saved.plan.get("owed") for each in courses)
        notes.append(texts("work_owed" if owed else "work_moved"))
    if (streak := max(each.streak for each in courses)) > 1:
        notes.append(texts("streak_line", count=streak))
    return "\n\n".join(filter(None, [listing, "\n".join(notes)]))


def for_many(texts: Texts, entries: list[Entry], room: int = 900) -> str:
    """The fullest listing that has `room` characters or fewer. Nobody's missed days are named."""
    days = sorted({entry.courses[0].today for entry in entries})
    title = texts("push_title", day=texts.series(map(texts.day, days)))
    few = len(entries) <= MAX_NAMED and all(map(_is_settled, entries))
    ways = (_for_a_few if few else _for_a_class)(texts, entries)
    listing = next((each for each in ways if len(each) <= room), texts("push_own_lists"))
    return f"{title}\n\n{listing}"


def _for_a_few(texts: Texts, entries: list[Entry]) -> Iterator[str]:
    """Students with the same tasks share a block."""
    sharing: dict[str, list[Entry]] = {}
    for entry in entries:
        sharing.setdefault(block(texts, entry.courses), []).append(entry)
    groups = []
    for same in sharing.values():
        own = Texts(Counter(entry.texts.language for entry in same).most_common(1)[0][0])
        groups.append((own, own.series(map(_name, same)), same[0].courses))
    # One list for all needs no names, as the message mentions them.
    named = len(groups) > 1 or any(each.streak > 1 for entry in entries for each in entry.courses)
    if len(groups) <= MAX_FULL_BLOCKS:
        for brief in (False, True):
            blocks = []
            for own, names, courses in groups:
                listing = block(own, courses, brief=brief)
                blocks.append(own("push_block", names=names, tasks=listing) if named else listing)
            yield "\n\n".join([*blocks, *[texts("push_details")] * brief])
    lines = []
    for own, names, courses in groups:
        listed, reviews = _fitted(courses)
        tasks = [task for day in listed for task in day["tasks"]]
        titles = dict.fromkeys(task["title"] or task["subject"] for task in tasks)
        line = shorten(own.series(titles), LINE_LENGTH)
        if reviews:
            line = own.series([line, own.plain("book_task_title", count=reviews)])
        minutes = sum(task["minutes"] for task in tasks) + reviews * REVIEW_MINUTES
        lines.append(own("push_line", names=names, titles=line, minutes=minutes))
    yield "\n\n".join(["\n".join(lines), texts("push_details")])


def _for_a_class(texts: Texts, entries: list[Entry]) -> Iterator[str]:
    """The list that most share. Names beside the other lists would show who is behind."""
    sharing: dict[tuple[object, ...], list[Entry]] = {}
    for entry in filter(_is_settled, entries):
        tasks = tuple(_SEEN_OF_A_TASK(task) for each in entry.courses for task in each.left)
        sharing.setdefault(tasks, []).append(entry)
    most = max(sharing.values(), key=len, default=[])
    if len(most) * SHARE_LISTED < len(entries):
        return
    # Reviews of mistakes are each student's own.
    courses = [replace(each, reviews=0) for each in most[0].courses]
    for brief in (False, True):
        tasks_listed = block(texts, courses, brief=brief)
        if len(most) < len(entries):
            yield texts("push_shared_list", count=len(most), tasks=tasks_listed)
        else:
            yield "\n\n".join([tasks_listed, *[texts("push_details")] * brief])


def _is_settled(entry: Entry) -> bool:
    return not any(each.behind for each in entry.courses)


def _name(entry: Entry) -> str:
    name, streak = shorten(entry.name, 24), max(each.streak for each in entry.courses)
    return f"{name} 🔥{streak}" if streak > 1 else name
