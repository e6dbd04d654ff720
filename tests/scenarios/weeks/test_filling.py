"""What a student finds in the coming week, with a model and without."""

import asyncio
import json

import pytest
from sqlalchemy import func, select

from graph.texts import Texts
from graph.weeks import schedule
from graph.weeks.bank_questions import total_minutes
from graph.weeks.questions import questions_of
from graph.weeks.shown import as_shown
from memory.people import usage
from memory.privacy import ownership
from memory.tables import weeks, work
from schedules.progress import mistake_book
from schedules.study_plans import class_plans, plan_store
from tests.support.fakes.model import HANG
from tests.support.school import ZONE
from tests.support.waiting import until
from tests.support.weeks import coming_tasks, plan_of, run_plan, store, topic, writes_week

pytestmark = pytest.mark.slow

LIMITS = [topic("calculus", title, "Calculus.md") for title in ("Limits", "Derivatives")]
CLASS_PLAN = "/plan class calculus, exam on 2027-04-30, 40 minutes a day"


@pytest.fixture
async def bank(school, tmp_path):
    rows = [
        f"{title},What is limit number {n} of {title}?,{n},Because it is."
        for title in ("Limits", "Derivatives")
        for n in range(150)
    ]
    (tmp_path / "bank.csv").write_text("\n".join(["topic,question,answer,explanation", *rows]))
    await school.stock(tmp_path / "bank.csv")


@pytest.fixture
async def writer(model):
    model.week = writes_week
    return model


def read(school, query, *arguments):
    return school.app.services.database.read(query, *arguments)


def opened(school, task, person="telegram:1"):
    return read(school, questions_of, task, person, school.clock.now(), ZONE.key)


async def answer(school, item, *, correct, person="telegram:1"):
    now = school.clock.now()
    await school.app.services.database.write(
        mistake_book.note,
        key=f"{person}/{item['id']}/{now}",
        person_id=person,
        chat_key=person.replace(":", ":dm:"),
        item=item,
        correct=correct,
        given="zqgiven",
        cause="concept",
        now=now,
    )


async def study(school, plan_id, days):
    for _ in range(days):
        await school.next_day()
        today = school.app.services.quota_day
        await school.app.services.database.write(plan_store.record, plan_id, today, "done", 0)


def for_first_task(**written):
    def reply(request):
        whole = writes_week(request)
        whole["tasks"][0] |= written
        return whole

    return reply


async def test_with_no_model_tasks_have_their_sections_and_questions_that_fit(school, bank):
    plan_id = await run_plan(school, plan_of(LIMITS))

    week = await coming_tasks(school, plan_id)

    assert week[0][1]["detail"].startswith("Read “Limits” in Calculus.md.")
    assert len({task["detail"] for _, task, _ in week}) == len(week)
    stems = [item["stem"] for _, _, items in week for item in items]
    assert len(set(stems)) == len(stems)
    for _, task, items in week:
        assert task["questions"] == len(items) > 0
        assert all(task["title"] in item["stem"] for item in items)
        least = 0.85 if task["kind"] == "practise" else 0.25
        assert least * task["minutes"] <= total_minutes(items) <= task["minutes"] + 1


async def test_one_topic_with_no_materials_is_worded_differently_all_fortnight(school):
    plan_id = await run_plan(school, plan_of([topic("Welsh", "Welsh")], minutes=90))
    await study(school, plan_id, 3)
    first = await coming_tasks(school, plan_id, 4)
    await study(school, plan_id, 4)

    details = [task["detail"] for _, task, _ in first + await coming_tasks(school, plan_id, 3)]

    assert len(set(details)) == len(details) > 7
    assert all("Welsh" in each and "questions first" not in each for each in details)


async def test_a_practice_test_asks_only_about_what_was_learned_and_never_what_is_skipped(
    school, bank
):
    plan = plan_of(LIMITS)
    plan["days"][1]["tasks"] = [
        {"kind": "mock", "subject": "calculus", "title": "calculus", "source": "", "minutes": 40}
    ]
    plan["goals"] = {"calculus": {"skip": ["derivatives"]}}
    plan_id = await run_plan(school, plan)

    [(task, items)] = [
        (t, i) for _, t, i in await coming_tasks(school, plan_id) if t["kind"] == "mock"
    ]

    assert "as a test on Limits" in task["detail"]
    assert {item["topic"] for item in items} == {"Limits"}
    assert 35 <= total_minutes(items) <= 41


async def test_an_approved_plan_is_written_at_once_and_then_once_a_week(school, writer):
    await school.approved_plan()
    [saved] = await read(school, plan_store.live, "telegram:1")
    assert len(writer.weeks) == 1

    for _ in range(14):
        [(_, task, items), *_] = await coming_tasks(school, saved.id, 3)
        assert "Add in columns" in task["detail"]
        assert "maths engine checked" in items[0]["source"]
        await study(school, saved.id, 1)

    assert len(writer.weeks) == 3
    now = (await read(school, plan_store.get, saved.id)).plan
    fixed = ("kind", "subject", "title", "minutes", "outcome")
    before, after = (
        [(day["date"], *map(task.get, fixed)) for day in each["days"] for task in day["tasks"]]
        for each in (saved.plan, now)
    )
    assert before == after


async def test_the_next_week_is_written_from_what_was_missed_and_tells_the_group_none_of_it(
    school, writer
):
    plan_id = await run_plan(school, plan_of(LIMITS))
    await study(school, plan_id, 1)
    [(_, _, [first, second, *_]), *_] = await coming_tasks(school, plan_id)
    await answer(school, first, correct=False)
    await answer(school, second, correct=True)
    writer.week = for_first_task(detail="You got sums wrong last week. Estimate before you add.")

    await study(school, plan_id, 6)

    told = json.loads(writer.weeks[1].last)["topics"]
    [limits] = [each for each in told if each["title"] == "Limits"]
    assert limits["right"] == "50%"
    assert limits["missed"] == [{"stem": first["stem"], "cause": "concept"}]
    [(_, task, _), *_] = await coming_tasks(school, plan_id)
    assert "Estimate before you add." in task["detail"]
    assert "wrong" not in task["detail"]


@pytest.mark.parametrize(
    "false",
    ["Do 10 questions.", "Read page 34.", "See pp. 3-5 first.", "做10道题。", "看课本第3章。"],
)
def test_a_task_promises_no_count_or_page_of_a_models(false):
    plan = plan_of([topic("maths", "Surds", task=f"Learn to simplify a surd. {false}")])

    shown = as_shown(Texts("en"), plan, plan["days"][0])

    assert shown["tasks"][0]["detail"] == "Learn to simplify a surd."


async def test_wrong_repeated_and_pictured_questions_are_dropped_and_the_rest_are_marked(
    school, writer
):
    questions = [
        {"stem": "What is 6 × 7?", "answer": "48", "check": "6*7"},
        {"stem": "What is 8 × 7?", "answer": "54", "why": "So 8 × 7 = 54."},
        {"stem": "The diagram below shows a curve. Find its limit.", "answer": "2"},
        {"stem": "What is 10 ÷ 3, to one place?", "answer": "3.3", "check": "10/3"},
        {"stem": "What is  10 ÷ 3, to one place?", "answer": "3.3"},
        {"stem": "Who first defined a limit?", "answer": "Cauchy", "wrong": ["Euclid", "Euler"]},
    ]
    writer.week = for_first_task(questions=questions, minutes=0)

    [(_, task, items), *_] = await coming_tasks(school, await run_plan(school, plan_of(LIMITS)))

    assert [(item["stem"][:10], item.get("unverified")) for item in items] == [
        ("What is 10", None),
        ("Who first ", True),
    ]
    assert "written by AI and not checked" in items[1]["source"]
    assert items[1]["options"][items[1]["answer"]] == "Cauchy"
    assert "With the time that is left" in task["detail"]


async def test_too_many_questions_are_cut_and_repeated_or_missing_tasks_are_worded_by_code(
    school, writer
):
    def careless(request):
        tasks = writes_week(request)["tasks"]
        hard = "Prove it in full, giving every step and its reason."
        tasks[0]["questions"] = [
            {"stem": f"Prove theorem {n}.", "answer": hard, "minutes": 12} for n in range(20)
        ]
        same = [{**task, "detail": "Go over the whole topic again."} for task in tasks]
        return {"tasks": [*same[:3], {"id": "four"}, *same[4:], {"id": 99}]}

    writer.week = careless

    week = await coming_tasks(school, await run_plan(school, plan_of(LIMITS)))

    assert 1 <= len(week[0][2]) <= week[0][1]["minutes"] / 12
    assert len({task["detail"] for _, task, _ in week}) == len(week)
    assert sum("whole topic" in task["detail"] for _, task, _ in week) == 1


async def test_a_reply_that_is_cut_off_keeps_its_whole_tasks_and_the_rest_follow(school, writer):
    def cut(request):
        text = json.dumps(writes_week(request))
        return text[: text.index('"id": 7') + 40]

    writer.week, writer.finish = cut, "length"
    plan_id = await run_plan(school, plan_of(LIMITS))
    week = await coming_tasks(school, plan_id)
    assert ["Add in" in task["detail"] for _, task, _ in week[4:8]] == [True, True, False, False]
    assert len(writer.weeks) == 1

    writer.week, writer.finish = writes_week, "stop"
    await study(school, plan_id, 3)

    assert all("Add in" in task["detail"] for _, task, _ in await coming_tasks(school, plan_id, 4))


async def test_a_model_that_is_down_leaves_codes_week_until_it_is_back(school, bank, writer):
    writer.week = 400
    plan_id = await run_plan(school, plan_of(LIMITS))
    assert all(items for _, _, items in await coming_tasks(school, plan_id))

    writer.week = writes_week
    await school.skip(hours=4)

    assert all("Add in" in task["detail"] for _, task, _ in await coming_tasks(school, plan_id))


async def test_a_push_does_not_wait_for_the_call_and_a_restart_makes_it_again(school, writer):
    writer.week = HANG
    await school.say(school.student, "/today")
    await school.app.services.database.write(store, plan_of(LIMITS), school.clock.now())
    await school.app.scheduler.deliver_due()
    await until(lambda: writer.weeks)
    writer.week = writes_week
    school.clock.advance(22 * 3600)
    await school.start()
    await school.app.settle()

    assert any("Limits" in message.text for message in school.tg.sent)
    assert all("Add in" in task["detail"] for _, task, _ in await coming_tasks(school, "plan1", 5))


async def test_half_of_a_budget_is_left_for_questions(school, writer):
    await school.start(limits="on", class_daily_tokens=1000)
    services = school.app.services
    spent = usage.Usage(tokens=600)
    await services.database.write(usage.add, ["class/telegram:-100"], services.quota_day, spent)

    plan_id = await run_plan(school, plan_of(LIMITS))

    assert not writer.weeks
    assert all(
        "Calculus.md" in task["detail"] for _, task, _ in await coming_tasks(school, plan_id)
    )


async def test_a_change_made_during_the_call_stands_and_so_do_a_tutors_words(school, writer):
    async def meanwhile(request):
        days = (await read(school, plan_store.get, "plan1")).plan["days"]
        days[0]["tasks"][0] |= {"detail": "Do 10 questions on page 4.", "edited": True}
        days[2]["tasks"], days[1]["tasks"] = days[1]["tasks"], days[2]["tasks"]
        days[3]["tasks"] = [{"kind": "learn", "subject": "calculus", "title": "Integrals"}]
        days[3]["tasks"][0] |= {"source": "Calculus.md", "minutes": 45}
        await school.app.services.database.write(plan_store.amend, "plan1", {"days": days})
        meanwhile.titles = [task["title"] for day in days[:6] for task in day["tasks"]]
        return writes_week(request)

    writer.week = meanwhile
    await run_plan(school, plan_of(LIMITS))
    writer.week = writes_week
    week = await coming_tasks(school, "plan1")

    assert [task["title"] for _, task, _ in week] == meanwhile.titles
    assert week[0][1]["detail"] == "Do 10 questions on page 4."
    assert "Add in" in week[2][1]["detail"]
    await study(school, "plan1", 2)
    [added] = [
        t for _, t, _ in await coming_tasks(school, "plan1", 2) if t["title"] == "Integrals"
    ][:1]
    assert added["detail"].startswith("Read “Integrals” in Calculus.md.")


async def test_a_pause_costs_no_call_and_the_work_is_ready_on_the_day_back(school, writer):
    plan_id = await run_plan(school, plan_of(LIMITS))
    await school.say(school.student, "/pause until 2027-03-23")
    await school.skip(days=21)
    assert len(writer.weeks) == 1

    await school.next_day("00:05")
    await school.skip(hours=3)

    [push] = [each for each in await school.skip(hours=5) if "📅" in each.text]
    assert push.text.count("Add in") == push.text.count(" min)") > 0
    for _ in range(7):
        await study(school, plan_id, 1)
        assert all("Add in" in t["detail"] for _, t, _ in await coming_tasks(school, plan_id, 1))
    assert 2 <= len(writer.weeks) <= 3


async def test_a_plan_of_the_first_release_is_left_as_it_is(school, writer):
    plan = plan_of(LIMITS)
    del plan["limits"]["daily_limit"]
    await school.say(school.student, "/today")
    await school.app.services.database.write(store, plan, school.clock.now(), filled=False)

    await school.say(school.student, "/pause")
    await school.say(school.student, "/resume")

    assert (await read(school, plan_store.get, "plan1")).plan["days"] == plan["days"]
    assert as_shown(Texts("en"), plan, plan["days"][0]) == plan["days"][0]
    assert not writer.weeks


async def test_due_mistakes_replace_the_easiest_questions_and_nothing_else_comes_twice(
    school, bank
):
    plan_id = await run_plan(school, plan_of(LIMITS))
    week = await coming_tasks(school, plan_id)
    await study(school, plan_id, 1)
    missed, right, *_ = await opened(school, week[0][1])
    await answer(school, missed, correct=False)
    await answer(school, right, correct=True)
    assert len(await opened(school, week[0][1])) == week[0][1]["questions"] - 2

    await study(school, plan_id, 1)

    task, items = next((t, i) for day, t, i in week if t["kind"] != "learn" and day > week[0][0])
    assert await opened(school, task) == [missed, *items[1:]]


async def test_a_shortened_task_sets_fewer_questions_and_its_other_half_the_rest(school, bank):
    plan = plan_of(LIMITS)
    plan_id = await run_plan(school, plan)
    task, items = next(
        (t, i) for _, t, i in await coming_tasks(school, plan_id) if t["kind"] == "practise"
    )
    half = {**task, "minutes": task["minutes"] // 2}

    first = await opened(school, half)
    [shown] = as_shown(Texts("en"), plan, {"date": "2027-03-02", "tasks": [half]})["tasks"]
    assert abs(len(first) - len(items) / 2) <= 1
    assert f"({len(first)} questions: press Start)" in shown["detail"]
    for item in first:
        await answer(school, item, correct=True)
    await school.skip(days=1)
    assert (await opened(school, half))[0] == items[len(first)]


async def test_a_file_for_tutors_only_gives_no_question_even_if_hidden_later(school, bank):
    plan_id = await run_plan(school, plan_of(LIMITS))
    [(_, task, items), *_] = await coming_tasks(school, plan_id)
    assert await opened(school, task) == items != []

    for name in ("bank.csv", "Calculus.md"):
        await school.app.services.library.set_audience(name, "telegram:-100", "tutors")
    await study(school, plan_id, 7)

    assert await opened(school, task) == []
    for _, later, items in await coming_tasks(school, plan_id):
        assert not items
        assert "Calculus.md" not in later["detail"]


async def test_an_export_has_no_keys_and_the_work_goes_with_the_plan(school, bank):
    plan_id = await run_plan(school, plan_of(LIMITS))

    exported = json.dumps((await read(school, ownership.export, ["telegram:1"], ()))["work"])
    assert "What is limit number" in exported
    assert "Because it is" not in exported

    await school.app.services.database.write(plan_store.end, plan_id, "stopped")
    await school.skip(days=1)
    for table in (work, weeks):
        assert (
            await read(school, lambda sql, t=table: sql.scalar(select(func.count()).select_from(t)))
            == 0
        )


async def test_a_class_shares_one_call_and_one_wording_and_so_does_a_newcomer(school, writer):
    for user in (school.student, school.classmate):
        await school.say(user, "/today")
    await school.approved_plan(CLASS_PLAN, school.tutor)
    [shared] = await read(school, class_plans.running, ["telegram:-100"])
    [(_, _, [first, *_]), *_] = await coming_tasks(school, shared.id)
    await answer(school, first, correct=False)

    for day in range(13):
        if day == 4:
            await school.say(school.tg.user(9, "Student C"), "/today")
        await school.next_day()
        for copy in await read(school, class_plans.copies, shared.id):
            today = school.app.services.quota_day
            await school.app.services.database.write(plan_store.record, copy.id, today, "done", 0)

    copies = await read(school, class_plans.copies, shared.id)
    seen = [await coming_tasks(school, each.id, 7) for each in copies]
    assert len(copies) == 3
    assert seen[0] == seen[1] == seen[2]
    assert all("Add in" in task["detail"] for _, task, _ in seen[0])
    assert len(writer.weeks) == 3
    assert '"missed"' not in writer.weeks[1].last


async def test_a_student_who_is_behind_their_class_costs_no_call_of_their_own(school, writer):
    for user in (school.student, school.classmate, school.tg.user(9, "Student C")):
        await school.say(user, "/today")
    await school.approved_plan(CLASS_PLAN, school.tutor)
    [shared] = await read(school, class_plans.running, ["telegram:-100"])
    behind, *others = await read(school, class_plans.copies, shared.id)

    for day in range(13):
        await school.next_day()
        assert all("Add in" in t["detail"] for _, t, _ in await coming_tasks(school, behind.id, 1))
        for copy in others if day % 3 else [behind, *others]:
            today = school.app.services.quota_day
            await school.app.services.database.write(plan_store.record, copy.id, today, "done", 0)

    assert len(writer.weeks) == 3


async def test_plans_that_fall_due_together_are_written_a_few_at_a_time(school, writer):
    waiting, release = [], asyncio.Event()

    async def slow(request):
        waiting.append(request)
        await release.wait()
        return {"tasks": []}

    writer.week = slow
    plan, database = plan_of(LIMITS[:1], end="2027-03-12"), school.app.services.database
    for user_id in range(10, 20):
        await database.write(store, plan, school.clock.now(), user_id)
    await school.app.scheduler.deliver_due()
    filled = select(func.count(work.c.plan_id.distinct()))
    await until(
        lambda: database.read_blocking(lambda sql: sql.scalar(filled)) == 10 and waiting[3:]
    )

    assert len(waiting) == schedule.AT_ONCE[schedule.WRITE]
    release.set()
    await school.app.settle()
    assert len(waiting) == 10
    assert (
        len(set(await database.read(lambda sql: sql.scalars(select(weeks.c.due_at)).all()))) == 10
    )


async def test_start_asks_the_questions_that_the_push_promised(school, writer, postgres_url):
    await school.start(database_url=postgres_url)
    await school.whisper(school.student, "/today")
    question = {"stem": "What is 6 × 7?", "answer": "42", "check": "6*7", "why": "Six sevens."}
    writer.week = for_first_task(questions=[question], minutes=15)
    await run_plan(school, plan_of(LIMITS))

    [push] = [each for each in await school.next_day() if "📅" in each.text]
    asked = await school.press(school.student, push, "Start")
    marked = await school.whisper(school.student, "41")

    assert "(1 question: press Start)" in push.text
    assert "6 × 7" not in push.text
    assert asked.chat_id == school.student.id
    assert "What is 6 × 7?" in asked.text
    assert "written by AI" in marked.text


async def test_a_lesson_reads_the_section_that_its_drafter_named(school):
    continuity = topic("calculus", "Continuity", "Calculus.md", section="Limits")

    [(_, first, _), *_] = await coming_tasks(school, await run_plan(school, plan_of([continuity])))

    assert first["detail"].startswith("Read “Limits” in Calculus.md.")


async def test_the_model_may_drop_a_reading_that_does_not_teach_the_lesson(school, model):
    model.week = for_first_task(drop_reading=True)

    [(_, first, _), *rest] = await coming_tasks(school, await run_plan(school, plan_of(LIMITS)))

    assert first["detail"].startswith("Add in columns")
    assert any(task["detail"].startswith("Read “Limits”") for _, task, _ in rest)


async def test_mistakes_that_are_due_take_no_minutes_from_a_task_with_questions(school, bank):
    plan_id = await run_plan(school, plan_of(LIMITS))
    week = await coming_tasks(school, plan_id)
    await study(school, plan_id, 1)
    for item in await opened(school, week[0][1]):
        await answer(school, item, correct=False)
    await school.next_day()

    today = (await school.whisper(school.student, "/today")).text

    tasks = [task for day, task, _ in week if day == "2027-03-03"]
    assert any(task["kind"] != "learn" for task in tasks)
    assert all(f"{task['title']} ({task['minutes']} min)" in today for task in tasks)
    assert "/review" in today
