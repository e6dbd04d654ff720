import re

import pypdfium2
import pytest
from sqlalchemy import insert, select

from knowledge.library import SAMPLE
from memory.tables import classes, links, members, plans
from schedules.progress import mistake_book
from tests.support.coaching import coach, script

A, GROUP, PRIVATE = "telegram:1", "telegram:-100", "telegram:1"
PROBLEM = "Solve 2x + 3 = 17"


async def answered(school, name, chat=GROUP, correct=False, person=A, key=None, **item):
    item = {
        "id": name,
        "stem": f"Question {name}",
        "options": {"A": "one", "B": "two"},
        "answer": "B",
        "analysis": "",
        "topic": "The chain rule",
        "source": "",
    } | item
    now = school.clock.now()
    await school.app.services.database.write(
        mistake_book.note,
        key=key or f"{person}/{name}/{now}",
        person_id=person,
        chat_key=chat,
        item=item,
        correct=correct,
        given="A",
        cause="concept",
        now=now,
    )


async def exported(school, command):
    sent = await school.after(lambda: school.post(school.student, command))
    return next(message.files[0][2] for message in sent if message.files)


def pages(data):
    with pypdfium2.PdfDocument(data) as document:
        return [page.get_textpage().get_text_range() for page in document]


async def test_a_miss_in_coaching_keeps_its_answer_back_until_it_is_solved(school):
    ladder = await school.say(school.student, PROBLEM)
    asked = await school.press(school.student, ladder, "Check my work")
    ladder = await school.say(school.student, "2x + 3 = 17\n2x = 20\nx = 10", reply_to=asked)
    book = (await school.say(school.student, "/mistakes")).text
    assert PROBLEM in book and "calculation" in book and "Answer" not in book
    assert "Answer:" not in "".join(pages(await exported(school, "/mistakes pdf")))
    await school.skip(days=2)
    for command in ("/review", "/mistakes anki"):
        assert "Finish the problems" in (await school.say(school.student, command)).text
    await school.press(school.student, ladder, "Full solution")
    assert re.search("Answer: .*7", (await school.say(school.student, "/mistakes")).text)
    assert PROBLEM in (await school.say(school.student, "/review")).text


async def test_an_answer_that_nothing_vouches_for_is_marked(school, model):
    problem = "A farm has 3 cows. Find the number of legs."
    script(
        model,
        coach("How many has one cow?", problem=problem),
        coach("A cow is no hen.", attempt="3 * 2", verdict="wrong", cause="misread"),
        "Each has four, so twelve.",
        workings={problem: {"steps": ["Count the legs."], "answer": "twelve"}},
    )
    await school.say(school.student, problem)
    offer = await school.say(school.student, "3 * 2 legs")
    await school.press(school.student, offer, "Full solution")
    book = (await school.say(school.student, "/mistakes")).text
    assert "not verified): twelve" in book and "misreading" in book
    assert b"not verified" in await exported(school, "/mistakes anki")


async def test_reviews_space_out_and_a_repeated_event_counts_once(school):
    read = school.app.services.database.read

    async def days():
        (entry,) = await read(mistake_book.book, A)
        return round((entry.due_at - school.clock.now()) / 86400)

    await answered(school, "q", key="same")
    await answered(school, "q", key="same")
    assert (await read(mistake_book.book, A))[0].misses == 1
    assert "2027-03-02" in (await school.say(school.student, "/review")).text
    gaps = []
    for correct in (True, True, True, False):
        school.clock.advance(await days() * 86400)
        await answered(school, "q", correct=correct)
        gaps.append(await days())
    assert 1 < gaps[0] < gaps[1] < gaps[2] and gaps[3] == 1


async def test_a_group_and_its_tutor_see_nothing_brought_in_private(school):
    await school.say(school.student, "/help")
    linked = [{"person_id": each, "learner": "l"} for each in (A, "qq:9")]
    await school.app.services.database.write(lambda sql: sql.execute(insert(links), linked))
    await answered(school, "public")
    await answered(school, "SECRET1", PRIVATE, topic="SECRET2")
    await answered(school, "SECRET3", "qq:9", person="qq:9", topic="momentum")
    await school.skip(days=1)
    said = [
        (await school.say(school.student, command)).text
        for command in ("/mistakes", "/progress", "/today", "/review")
    ]
    said.append((await exported(school, "/mistakes anki")).decode())
    assert not re.search("SECRET|momentum", "".join(said))
    assert "17% The chain rule" in said[1] and "due: 1." in said[2] and "public" in said[3]
    own = (await school.whisper(school.student, "/mistakes")).text
    assert all(word in own for word in ("public", "SECRET1", "SECRET3"))
    assert "due: 3." in (await school.whisper(school.student, "/today")).text
    await school.say(school.tutor, "/help")
    report = (await school.whisper(school.tutor, "/class")).text
    assert "Momentum: 17% (students: 1) · may need help: Student A" in report
    assert "Question public" in report and "SECRET" not in report


async def test_the_files_set_formulas_and_keep_text_as_text(school):
    stem = '=1+1\t<img src=x> [sound:a] **b** #pagebreak() "c"\nFind $\\frac{1}{2}<x$ for $5 or $6'
    await answered(school, "q", stem=stem, analysis="Because of Zebra.")
    listing = await school.say(school.student, "/mistakes")
    assert "Answer: B. two" in listing.text
    await school.press(school.student, listing, "PDF to print")
    front, back = pages(next(m for m in school.tg.sent if m.files).files[-1][2])
    assert "**b** #pagebreak()" in front and "$5 or $6" in front and "frac" not in front
    assert "Zebra" in back and "Zebra" not in front
    *header, card = (await exported(school, "/mistakes anki")).decode().splitlines()
    _, question, answer, tags = card.split("\t")
    assert "#html:true" in header and tags == "homeroom The_chain_rule" and "two" in answer
    assert r"\(\frac{1}{2}&lt;x\)" in question
    assert not re.search(r'^=|<img|\[sound|"', question)


@pytest.mark.slow
async def test_reviews_join_the_push_within_the_days_minutes(school):
    await school.approved_plan()
    for number in range(12):
        await answered(school, f"q{number}")
    with_reviews = 0
    for _ in range(4):
        push = (await school.next_day())[-1]
        assert "/review" in push.text
        assert sum(map(int, re.findall(r"\((\d+) min\)", push.text))) <= 60
        with_reviews += "Mistakes due" in push.text
        await school.press(school.student, push, "Done")
    assert with_reviews


@pytest.mark.parametrize(("chat", "steers"), [(GROUP, True), (PRIVATE, False)])
async def test_a_weak_topic_gets_more_of_the_next_plan(school, chat, steers):
    await answered(school, "q", chat, topic="chain rule")
    await school.approved_plan()
    await school.approved_plan(student=school.classmate)
    query = select(plans.c.plan).order_by(plans.c.person_id)
    weak, usual = (
        sum(t["minutes"] for day in plan["days"] for t in day["tasks"] if "chain" in t["title"])
        for plan in await school.app.services.database.read(lambda sql: list(sql.scalars(query)))
    )
    assert weak > 1.3 * usual if steers else weak == usual


@pytest.mark.slow
async def test_a_week_of_private_quizzes_alone_reaches_the_digest(school, tmp_path):
    bank = tmp_path / "bank.csv"
    bank.write_text("topic,question,A,B,answer\nOptics,Which bends light?,A lens,A brick,A\n")
    await school.stock(bank)
    for user in (school.student, school.tutor):
        await school.say(user, "/help")
    await school.whisper(school.tutor, "/help")
    await school.press(school.student, await school.whisper(school.student, "/quiz Optics"), "B")
    await school.skip(hours=1)
    digest = "".join(m.text for m in await school.skip(days=6, hours=8) if m.chat_id == 3)
    assert "Optics: 17%" in digest and "Which bends light? (students: 1)" in digest
    await school.press(school.student, await school.whisper(school.student, "/review"), "A")
    assert "next review" in (await school.whisper(school.student, "/review")).text


@pytest.mark.slow
async def test_another_group_does_not_count_for_a_class_on_postgres(postgres_url, school):
    await school.start(database_url=postgres_url)
    await school.stock(SAMPLE / "Questions.csv")

    def enrol(sql):
        sql.execute(insert(members).values(class_id=GROUP, person_id=A, admin=False))
        other = dict.fromkeys(("id", "platform", "chat_id", "title"), "other")
        sql.execute(insert(classes).values(language="en", timezone="UTC", **other))

    database = school.app.services.database
    await database.write(enrol)
    for name, chat in [("Derivatives", "other"), ("Limits", PRIVATE), ("Limits", PRIVATE)]:
        await answered(school, name, chat, topic=name, key=name)
    found = await database.read(mistake_book.of_class, GROUP)
    assert (found.students, found.mistakes) == ({A: {"Limits": pytest.approx(1 / 6)}}, [])
    assert await database.read(mistake_book.count_due, {A: school.clock.now() + 2 * 86400}) == {
        A: 2
    }


async def finished(school, name, **changes):
    database = school.app.services.database
    item = next(m.item for m in await database.read(mistake_book.book, A) if m.item["id"] == name)
    item = {key: value for key, value in item.items() if key != "misconception"}
    await database.write(mistake_book.amend, A, GROUP, item | {"open": False} | changes)


async def test_a_finished_part_shows_its_latest_misconception_and_no_longer_reads_as_open(school):
    part = {"options": {}, "answer": "", "open": True, "part": "(2) the final price"}
    await answered(school, "jacket", misconception="took 25 dollars off", key="1", **part)
    await answered(school, "jacket", misconception="added the *two* discounts", key="2", **part)
    book = (await school.say(school.student, "/mistakes")).text
    assert "Still open" in book and "added the *two* discounts" in book and "25" not in book
    await finished(school, "jacket", answer="54", solved=True)
    [common] = (await school.app.services.database.read(mistake_book.of_class, GROUP)).mistakes
    assert "(2) the final price" in common.stem and "added the" in common.misconception
    printed = "".join(pages(await exported(school, "/mistakes pdf")))
    for shown in ((await school.say(school.student, "/mistakes")).text, printed):
        assert "since solved it" in shown and "Answer: 54" in shown and "Still open" not in shown
        assert "added the *two* discounts" in shown and "(2) the final price" in shown
    front, back = (await exported(school, "/mistakes anki")).decode().split("\t")[1:3]
    assert "(2) the final price" in front and "added the" in back
    await school.skip(days=2)
    assert "(2) the final price" in (await school.say(school.student, "/review")).text
    assert "Right" in (await school.say(school.student, "54")).text


async def test_a_finished_proof_is_reviewed_as_an_argument(school):
    await answered(school, "proof", options={}, answer="", open=True)
    await finished(school, "proof", solved=True, analysis="The triangles are congruent by SAS.")
    book = (await school.say(school.student, "/mistakes")).text
    assert "since solved it" in book and "Still open" not in book and "no answer" not in book
    await school.skip(days=2)
    assert "main steps" in (await school.say(school.student, "/review")).text
    asked = await school.say(school.student, "SSS, so the angles at D are equal")
    assert "mark this one yourself" in asked.text and "congruent by SAS" in asked.text
    assert "1 of 1" in (await school.press(school.student, asked, "I had it")).text
