"""Start opens the day's tasks in private, and finishing them is the check-in."""

import pytest

from schedules.progress.evidence import Evidence
from tests.support.scripting import acts, look, run
from tests.support.study_days import DAY, READING, SUMS, begin, in_group, outcomes, shown_by

pytestmark = pytest.mark.slow


def in_the_group(school):
    return [each for each in school.tg.sent if each.chat_id == school.group.id]


async def answer(school, *words):
    return [await school.whisper(school.student, word) for word in words][-1]


async def test_finishing_the_tasks_is_the_check_in_and_the_group_sees_none_of_it(school):
    await school.whisper(school.student, "/start")
    push = await begin(school, SUMS, READING, students=[school.student, school.classmate])
    before = len(in_the_group(school))
    first = await school.press(school.student, push, "Start")
    assert first.chat_id == school.student.id
    assert "Task 1 of 2" in first.text and "11 + 11" in first.text
    assert "Not quite" in (await school.press(school.student, first, "B")).text
    reading = await answer(school, "A", "A", "A")
    assert "3 of 4 right" in reading.text and "Read pages 4 to 6." in reading.text
    assert await outcomes(school) == {DAY: "partly"}
    assert "2027-03-02 is done" in (await answer(school, "看完了")).text
    assert await outcomes(school) == {DAY: "done"}
    assert await shown_by(school) == Evidence("questions", answered=4, right=3)
    assert "11 + 11" in (await answer(school, "/mistakes")).text
    assert len(in_the_group(school)) == before
    for command in ("/mistakes", "/progress"):
        text = (await school.say(school.student, command)).text
        assert "11 + 11" not in text and "3 of 4" not in text


async def test_a_student_goes_on_from_where_they_stopped(school):
    await begin(school, SUMS)
    assert "Your place is kept" in (await answer(school, "start", "A", "stop")).text
    assert await outcomes(school) == {}
    await school.start()
    second = await answer(school, "start")
    assert "Question 2 of 4" in second.text and "12 + 12" in second.text
    # Starting again with a question open leaves only one to be answered.
    again = await answer(school, "start")
    assert "12 + 12" in again.text and not second.buttons
    # Half of the questions make the day partly done, even if they then just leave.
    await answer(school, "A")
    assert await outcomes(school) == {DAY: "partly"}
    [nudge] = await school.skip(hours=13)
    assert "Sums" in nudge.text
    await answer(school, "start")
    await school.skip(minutes=30)
    assert "4 of 4 right" in (await answer(school, "26", "A")).text
    assert await outcomes(school) == {DAY: "done"}


async def test_skipping_the_questions_is_not_finishing(school):
    await begin(school, SUMS)
    end = await answer(school, "start", "skip", "skip", "skip", "A")
    assert "stays open" in end.text and await outcomes(school) == {}
    assert "11 + 11" in (await answer(school, "开始")).text
    # Their word is still taken, and is stored as no more than that.
    assert "已完成" in (await answer(school, "做完了")).text
    assert await shown_by(school) == Evidence("word", answered=1, right=1)


async def test_questions_can_still_be_answered_after_a_bare_check_in(school):
    await begin(school, SUMS, READING)
    await in_group(school, "done")
    assert "is done" in (await answer(school, "start", "A", "A", "B", "A")).text
    assert await shown_by(school) == Evidence("questions", answered=4, right=3)
    assert "Question" not in (await answer(school, "start")).text


async def test_a_student_whom_the_bot_cannot_reach_is_told_how_without_a_group_message(school):
    push = await begin(school, SUMS, students=[school.student, school.classmate])
    before = len(school.tg.sent)
    assert "write “start”" in push.text
    assert "write “start”" in await school.press(school.student, push, "Start")
    assert await in_group(school, "5", school.classmate) == ([], "👍")
    assert len(school.tg.sent) == before
    opened = await school.after(lambda: school.tg.say(school.student, "/start"))
    assert sum("11 + 11" in each.text for each in opened) == 1
    opened = await school.after(lambda: school.tg.say(school.classmate, "start"))
    assert sum("11 + 11" in each.text for each in opened) == 1


async def test_a_task_can_be_left_for_later(school):
    await begin(school, READING, SUMS)
    reading = await answer(school, "start")
    assert "11 + 11" in (await school.press(school.student, reading, "Later")).text
    assert "still open: 1" in (await answer(school, "A", "A", "A", "A")).text
    assert "place is kept" in (await answer(school, "start", "/stop")).text
    reading = await answer(school, "start")
    assert "is done" in (await school.press(school.student, reading, "Done")).text


async def test_the_model_opens_the_questions_that_a_student_asks_for(school, model):
    await begin(school, SUMS)
    assert "4 questions to open" in (await look(school, model, private=True)).system
    acts(model, run("open_todays_questions"))
    sent = await school.after(lambda: school.post(school.student, "i cant find the sums u set"))
    by_chat = {each.chat_id: each.text for each in sent}
    assert "11 + 11" in by_chat[school.student.id] and "11 + 11" not in by_chat[school.group.id]
    assert "private" in by_chat[school.group.id]
