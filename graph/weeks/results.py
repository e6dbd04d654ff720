"""What a plan's students got right and wrong on its topics, and which questions it has set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from graph.state import DAY
from graph.weeks.bank_questions import Topic
from graph.weeks.coming import Member
from graph.weeks.questions import alike
from memory.tables.practice import attempts
from schedules.progress import mistake_book
from schedules.progress.mastery import WEAK, mastery, owners_of
from schedules.progress.mistake_book import Item
from schedules.school_year.class_calendar import shifted
from schedules.study_plans import work_store
from schedules.study_plans.work_store import Work

RECENT_DAYS = 28
MAX_MISSED = 3
# A class's week rests only on what at least this many students did, so that it shows nobody's.
CROWD = 3


@dataclass(slots=True)
class Results:
    # The ids of the questions that must not be set again.
    used: set[str] = field(default_factory=set)
    # The work of the last weeks and of those to come, by id, and the topic of each.
    recent: dict[str, Work] = field(default_factory=dict)
    topics: dict[str, Topic] = field(default_factory=dict)
    # From 0 to 1, for the topics that have been practised.
    levels: dict[Topic, float] = field(default_factory=dict)
    # Questions that were missed, each with the likely cause.
    missed: dict[Topic, list[tuple[Item, str]]] = field(default_factory=lambda: defaultdict(list))

    @property
    def weak(self) -> set[Topic]:
        return {topic for topic, level in self.levels.items() if level < WEAK}


def gather(sql: Connection, everyone: Sequence[Member], now: float) -> Results:
    lead, found = everyone[0], Results()
    since = shifted(lead.today, -RECENT_DAYS)
    for member in everyone:
        for day in member.saved.plan["days"]:
            for task in day["tasks"] if day["date"] >= since else ():
                if "work" in task:
                    found.topics[task["work"]] = task["subject"], task["title"]
    found.recent = work_store.get_all(sql, found.topics)
    found.used = work_store.banked(sql, lead.saved.id)
    students = [each.saved.person_id for each in everyone if not each.saved.is_class_plan]
    _add_answers(sql, found, students, CROWD if lead.saved.is_class_plan else 1, now)
    if not lead.saved.is_class_plan:
        _add_other_practice(sql, found, lead)
    return found


def _add_answers(
    sql: Connection, found: Results, students: list[str], least: int, now: float
) -> None:
    """From first answers to the plan's own questions, as a second try follows seeing the key."""
    asked = {
        item["id"]: (item, found.topics[work.id])
        for work in found.recent.values()
        for item in work.items
    }
    theirs = attempts.c.person_id.in_(list(owners_of(sql, students)))
    query = select(attempts).where(theirs, attempts.c.created_at > now - RECENT_DAYS * DAY)
    first = {
        (row.person_id, row.item_id): row
        for row in sql.execute(query.order_by(attempts.c.created_at.desc()))
        if row.item_id in asked
    }
    by_topic = defaultdict(list)
    for row in first.values():
        by_topic[asked[row.item_id][1]].append(row)
    for topic, rows in by_topic.items():
        if len({row.person_id for row in rows}) >= least:
            found.levels[topic] = sum(row.correct for row in rows) / len(rows)
        wrong = [row for row in rows if not row.correct]
        for item_id, count in Counter(row.item_id for row in wrong).most_common(MAX_MISSED):
            if count >= least:
                causes = Counter(row.cause for row in wrong if row.item_id == item_id)
                found.missed[topic].append((asked[item_id][0], causes.most_common(1)[0][0]))


def _add_other_practice(sql: Connection, found: Results, member: Member) -> None:
    """From quizzes and coaching, but only on the plan's topics."""
    person_id = member.saved.person_id
    found.used |= mistake_book.seen(sql, person_id).keys()
    levels, book = mastery(sql, person_id), mistake_book.book(sql, person_id)
    for each in member.saved.plan["topics"]:
        topic = each["subject"], each["title"]
        if near := [level for name, level in levels.items() if alike(name, each["title"])]:
            found.levels.setdefault(topic, sum(near) / len(near))
        missed = found.missed[topic]
        for mistake in book:
            item = mistake.item
            known = item["id"] in (other["id"] for other, _ in missed)
            # A problem that is still being coached is not one to write a twin of.
            if mistake.due_at and not known and alike(item["topic"], each["title"]):
                missed.append((item, item.get("misconception") or mistake.cause))
        del missed[MAX_MISSED:]
