"""A tutor confirms marks in chat, and each student gets their own."""

import asyncio
import io

import pytest
from openpyxl import load_workbook

from schedules.assignments import marks_store
from schedules.assignments.marks import Change
from schedules.progress import mistake_book
from tests.support.marking import KEY, hand_in, papers, question, set_work, tap, types
from tests.support.scripting import acts, run

A, B, TUTOR, GROUP = 1, 2, 3, -100
QUESTIONS = [
    question("q1", "Which is the derivative of sin x?", "B", A="tan x", B="cos x", C="-cos x"),
    question("q2", "Find the limit of 1/(4+1/n) as n grows.", "1/4"),
]


async def book(school):
    return await school.app.services.database.read(mistake_book.book, "telegram:1")


async def test_one_tap_returns_every_class_and_each_student_gets_only_their_own(school):
    other = await school.another_class(-200, "Physics", admins=[school.tutor])
    await school.say(school.tutor, "/help", chat=other)
    maths = await set_work(school, rubric=KEY, total=30)
    physics = await set_work(school, "more", "telegram:-200", questions=QUESTIONS, title="Test")
    await hand_in(school, maths, school.student, "1、b 2、A 3、x=4")
    await hand_in(school, physics, school.classmate, given={"q1": "B", "q2": "0.25"})

    sent = await school.after(lambda: school.post(school.tutor, "/marking"))
    assert {each.chat_id for each in sent} == {GROUP, TUTOR}
    assert all("Page 45" not in each.text for each in sent if each.chat_id == GROUP)
    got = await tap(school, next(m for m in sent if m.chat_id == TUTOR), "Return 2 marked")

    assert set(got) == {A, B, TUTOR} and "Returned: 2" in got[TUTOR].text
    assert "20/30" in got[A].text and "answered: A · key: C" in got[A].text
    assert "10/10" in got[B].text and "Page 45" not in got[B].text
    assert "Page 45" not in (await school.say(school.student, "/mistakes")).text
    assert "Page 45" in (await school.whisper(school.student, "/mistakes")).text
    assert "tutors" in (await school.whisper(school.student, "/marking")).text


async def test_no_key_is_given_before_the_deadline(school):
    work = await set_work(school, hours=5, questions=QUESTIONS)
    await hand_in(school, work, school.student, given={"q1": "A", "q2": "3"})
    await school.whisper(school.tutor, "/marking")
    told = (await types(school, "Confirm"))[A].text
    assert "0/10" in told and "cos" not in told and "1/4" not in told
    assert "cos x" not in (await school.whisper(school.student, "/mistakes")).text


async def test_unscored_work_goes_back_as_seen_or_with_a_typed_mark(school):
    work = await set_work(school, title="练习册第45页")
    await hand_in(school, work, school.student, "做完了", photo=True)
    await hand_in(school, work, school.classmate, "**见照片**")
    overview = await school.whisper(school.tutor, "批改作业")
    assert "2 份没有分数" in overview.text and "没有可用来批改的模型" in overview.text

    before = len(school.tg.sent)
    await tap(school, overview, "逐份查看")
    assert any(each.files for each in school.tg.sent[before:])
    assert "12 不在 0 到 10 之间" in (await types(school, "12/10"))[TUTOR].text
    got = await types(school, "8/10 注意单位")
    assert set(got) == {TUTOR} and "注意单位" in got[TUTOR].text
    got = await types(school, "确认")
    assert "8/10" in got[A].text and "注意单位" in got[A].text and "**见照片**" in got[TUTOR].text

    await types(school, "结束")
    got = await tap(school, await school.whisper(school.tutor, "/阅卷"), "1 份按“已阅”发还")
    assert "Seen, with no score" in got[B].text


async def test_doubtful_work_comes_first_and_is_left_out_of_the_one_tap(school):
    work = await set_work(school, rubric=KEY)
    await hand_in(school, work, school.classmate, "1.B 2.C 3.4")
    await hand_in(school, work, school.student, "1.B 2.C 3.四或者更大一点")
    overview = await school.whisper(school.tutor, "/marking")
    assert "1 marked" in overview.text and "1 doubtful" in overview.text

    assert "Student A" in (await tap(school, overview, "Check 1 doubtful"))[TUTOR].text
    got = await types(school, "Q3=0.5")
    assert "2.5/3" in got[A].text and B not in got and "1 marked" in got[TUTOR].text


async def test_marks_that_changed_after_they_were_shown_are_not_returned(school):
    work = await set_work(school, rubric=KEY)
    await hand_in(school, work, school.student, "1.B 2.C 3.4")
    await hand_in(school, work, school.classmate, "1.B 2.C 3.4")
    overview = await school.whisper(school.tutor, "/marking")
    card = await school.whisper(school.tutor, "/marking Student A")
    await hand_in(school, work, school.student, "1.A 2.A 3.5")
    theirs = next(p for p in await papers(school, work) if p.hand_in.person_id == "telegram:2")
    write = school.app.services.database.write
    await write(marks_store.save, work, "telegram:2", theirs.stamp, Change(score=1))

    got = await tap(school, overview, "Return 2 marked")
    assert set(got) == {TUTOR} and "meanwhile: 2" in got[TUTOR].text
    got = await tap(school, card, "Confirm")
    assert set(got) == {TUTOR} and "changed meanwhile" in got[TUTOR].text
    assert "0/3" in got[TUTOR].text


async def test_a_correction_mends_the_mistake_book_and_waits_out_quiet_hours(school):
    work = await set_work(school, questions=QUESTIONS)
    await hand_in(school, work, school.student, given={"q1": "B", "q2": "4"})
    await tap(school, await school.whisper(school.tutor, "/marking"), "Return 1 marked")
    assert [each.item["id"] for each in await book(school)] == ["q2"]

    await school.skip(hours=13)
    for typed in ("Q2=4", "Q1=0 Q2=5"):
        assert "already returned" in (await school.whisper(school.tutor, "/marking student a")).text
        assert set(await types(school, typed)) == {TUTOR}
    assert [(each.item["id"], each.misses) for each in await book(school)] == [("q1", 1)]
    [told] = [each for each in await school.next_day("06:00") if each.chat_id == A]
    assert "corrected" in told.text and "5/10" in told.text and "key: B" in told.text


async def test_marks_wait_for_a_student_who_cannot_be_reached(school):
    await hand_in(school, await set_work(school, rubric=KEY), 50, "BC")
    await hand_in(school, await set_work(school, "two", rubric="1-3 BCA"), 50, "bca")
    got = await tap(school, await school.whisper(school.tutor, "/marking"), "Return 1 marked")
    assert 50 not in got and "3/3" not in "".join(each.text for each in got.values())
    sent = await school.after(lambda: school.tg.say(school.tg.user(50, "Pupil 50"), "/help"))
    assert any("3/3" in each.text for each in sent)


@pytest.mark.parametrize("choice, score", [("The key is right", 2), ("Change the key to D", 3)])
async def test_a_key_that_most_disagree_with_is_asked_about_once(school, choice, score):
    work = await set_work(school, rubric=KEY)
    for number in range(50, 55):
        await hand_in(school, work, number, "1.B 2.d 3.4", settles=number == 54)
    overview = await school.whisper(school.tutor, "/marking")
    asked = (await tap(school, overview, "Check 5 doubtful"))[TUTOR]
    assert "5 of 5 answered" in asked.text
    await tap(school, asked, choice)
    assert {(p.pile, p.marks["score"]) for p in await papers(school, work)} == {("ready", score)}


async def test_results_group_equal_answers_and_come_with_a_spreadsheet(school, model):
    work = await set_work(school, questions=QUESTIONS, title="Limits test")
    for number, answer in enumerate(["1/2", "0.5", "x = 1/2", "3", "0.25", "1/4"], 50):
        await hand_in(school, work, number, given={"q1": "B", "q2": answer}, settles=number == 55)
    acts(model, run("homework_results", "limits"))
    sent = await school.after(lambda: school.post(school.tutor, "how did the limits test go?"))

    assert not any("Pupil" in each.text for each in sent if each.chat_id == GROUP)
    text = "\n".join(each.text for each in sent if each.chat_id == TUTOR)
    assert "Question 2: 33%, 2 of 6 right" in text and "(3: Pupil 50, Pupil 51, Pupil 52)" in text
    assert "Teach again" in text and "Question 2 (33%) Limits" in text
    [file] = [file for each in sent for file in each.files]
    rows = list(load_workbook(io.BytesIO(file[2]))["Students"].values)
    assert (rows[1][1], rows[1][5], *rows[1][-2:]) == ("Pupil 50", 5, 5, 0)


@pytest.mark.slow
async def test_of_two_tutors_who_return_the_same_work_at_once_one_does(school, postgres_url):
    school._introduced = False
    await school.start(database_url=postgres_url)
    work = await set_work(school, rubric=KEY)
    await hand_in(school, work, school.student, "1.B 2.A 3.4")
    [paper], before = await papers(school, work), len(school.tg.sent)
    write, stamps = school.app.services.database.write, {"telegram:1": paper.stamp}
    done = await asyncio.gather(
        *(
            write(marks_store.give_back, work, stamps, "", school.clock.now(), Change(score=score))
            for score in (1, 3)
        )
    )
    await school.app.settle()
    [told] = school.tg.sent[before:]
    assert sorted(done) == [[], ["telegram:1"]] and f"{1 if done[0] else 3}/3" in told.text


async def test_the_model_can_neither_return_work_nor_set_a_mark_unseen(school, model):
    work = await set_work(school, rubric=KEY)
    await hand_in(school, work, school.student, "1.A 2.A 3.4")
    await school.whisper(school.tutor, "/marking")
    acts(model, run("answer_prompt", "Return 1 marked"))
    assert set(await types(school, "hmm, whatever you think is best")) == {TUTOR}
    await school.whisper(school.tutor, "/marking Student A")
    acts(model, run("answer_prompt", "3"))
    got = await types(school, "just give this one everything")
    assert set(got) == {TUTOR} and "3/3" in got[TUTOR].text
    assert "3/3" in (await types(school, "Confirm"))[A].text
