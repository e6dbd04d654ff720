"""A week's work with no model: sections to read, the bank's questions, and set sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph.context.turn import Turn
from graph.retrieval import audience
from graph.weeks import bank_questions, coming, reading, results, wording
from graph.weeks.bank_questions import FOR_QUESTIONS
from graph.weeks.coming import Member, Slot
from graph.weeks.reading import Section
from graph.weeks.results import Results
from knowledge.store import SHARED
from schedules.progress.mistake_book import Item
from schedules.school_year.class_calendar import shifted
from schedules.study_plans.plan_store import Plan
from schedules.study_plans.types import Task
from schedules.study_plans.work_store import Work


@dataclass(frozen=True, slots=True)
class Week:
    """All that is known when some tasks are filled in."""

    plan: Plan
    slots: list[Slot]
    results: Results
    # By work id.
    sections: dict[str, list[Section]]
    shelves: list[str]
    # The keys of the instructions of the days around them.
    said: set[str]


async def survey(turn: Turn, everyone: Sequence[Member], slots: list[Slot]) -> Week:
    saved = everyone[0].saved
    own = turn.classes.material_ids(saved.class_id) if saved.class_id in turn.classes.ids else []
    shelves = [shelf for shelf in audience.keyed_shelves(turn) if shelf in (SHARED, *own)]
    found = await turn.services.database.read(results.gather, everyone, turn.now)
    on_topic: dict[tuple[str, str], list[Section]] = {}
    sections: dict[str, list[Section]] = {}
    cited = {
        (each["subject"], each["title"]): each["section"]
        for each in saved.plan["topics"]
        if "section" in each
    }
    for slot in slots:
        topic = slot.task["subject"], slot.task["title"]
        if slot.task["kind"] == "mock":
            sections[slot.work_id] = []
            continue
        if topic not in on_topic:
            named: Task = {**slot.task, "title": cited.get(topic, slot.task["title"])}
            on_topic[topic] = await reading.on_topic(turn, named, own)
        sections[slot.work_id] = reading.for_task(saved.plan, slot, on_topic[topic], turn.language)
    since, ours = shifted(everyone[0].today, -coming.WEEK), {slot.work_id for slot in slots}
    said = {
        wording.key(task["detail"])
        for member in everyone
        for day in member.saved.plan["days"]
        if day["date"] >= since
        for task in day["tasks"]
        if "work" in task and "detail" in task and task["work"] not in ours
    }
    return Week(saved.plan, sorted(slots, key=lambda s: s.date), found, sections, shelves, said)


async def fill(turn: Turn, week: Week) -> list[Work]:
    drawn = await turn.services.database.read(
        bank_questions.draw,
        week.plan,
        week.slots,
        week.shelves,
        week.results.used,
        week.results.weak,
        chinese=turn.language == "zh",
    )
    return [
        Work(
            slot.work_id,
            instruction(turn, week, slot, drawn[slot.work_id]),
            drawn[slot.work_id],
            [item["id"] for item in drawn[slot.work_id]],
            week.shelves,
            turn.now,
        )
        for slot in week.slots
    ]


def instruction(turn: Turn, week: Week, slot: Slot, items: Sequence[Item]) -> str:
    """One that the week does not have yet. It is added to what the week has said."""
    task, texts = slot.task, turn.texts
    learned = bank_questions.learned_before(week.plan, slot)
    stock = texts.plain("plain_task_read"), texts.plain("plain_task")
    first = task["title"] not in learned and "work" not in task and task.get("detail") not in stock
    detail = wording.by_code(
        texts,
        task,
        sections=week.sections[slot.work_id],
        share=bank_questions.total_minutes(items) / (task["minutes"] * FOR_QUESTIONS[task["kind"]]),
        approved=task.get("detail", "") if first else "",
        covers=bank_questions.covers(week.plan, slot),
        taken=week.said,
    )
    week.said.add(wording.key(detail))
    return detail
