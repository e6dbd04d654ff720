"""With no model, an untidy request for a plan gives the right plan or a question."""


async def test_a_plan_is_gathered_from_a_wish_and_two_short_answers(school):
    student = school.student
    assert (
        "什么时候考试"
        in (await school.say(student, "我数学90分想提到120，周末能多学点，周三有补习班")).text
    )
    await school.say(student, "平时40分钟，周末2小时")
    question = await school.say(student, "高考啊")

    card = await school.press(student, question, question.buttons[0])

    assert "目标：数学，2027-06-07 考试" in card.text
    assert "周一、周二、周四、周五 40 分钟；周六、周日 120 分钟" in card.text


async def test_what_is_not_understood_is_asked_about_before_a_tutor_sees_anything(school):
    question = await school.say(
        school.student,
        "GCSE maths and chemistry, maths paper 1 on 13 May, chemistry on 17 May, 30 mins on "
        "school nights and 2 hours at weekends, football on Wednesdays",
    )

    assert "Approve" not in question.buttons
    assert "GCSE maths: exam on 2027-05-13" in question.text
    assert "“football on Wednesdays”" in question.text


async def test_a_time_of_day_is_no_subject(school):
    await school.say(school.student, "数学 高考 每天晚自习后半小时")
    assert "目标：数学，2027-06-07 考试" in (await school.say(school.student, "30分钟")).text
