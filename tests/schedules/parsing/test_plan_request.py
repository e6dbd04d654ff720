from datetime import date

import pytest

from schedules.parsing.plan_changes import Changes, read_changes
from schedules.parsing.plan_request import PlanRequest, read_plan_request

TODAY = date(2027, 1, 6)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "calculus and mechanics, exam on 2027-06-07, 60 minutes a day",
            PlanRequest(("calculus", "mechanics"), date(2027, 6, 7), True, 60),
        ),
        (
            "Can you make me a study plan for chemistry? My test is on March 3 and I have an hour "
            "each evening, not Sundays",
            PlanRequest(("chemistry",), date(2027, 3, 3), True, 60, (6,)),
        ),
        (
            "帮我制定微积分和力学的复习计划，6月7日考试，每天一小时",
            PlanRequest(("微积分", "力学"), date(2027, 6, 7), True, 60),
        ),
        (
            "我想三个月学完线性代数，每天半小时，周末休息，晚上8点提醒我",
            PlanRequest(("线性代数",), date(2027, 4, 6), False, 30, (5, 6), remind_at="20:00"),
        ),
        (
            "C++, 5 hours a week, weekdays only, away Jan 11-12",
            PlanRequest(("C++",), None, False, 60, (5, 6), (date(2027, 1, 11), date(2027, 1, 12))),
        ),
        (
            "I have a chem test next Friday and I'm really stressed",
            PlanRequest(("chem",), date(2027, 1, 15), True),
        ),
        ("我数学不好，想在一个月内提高一下", PlanRequest(("数学",), date(2027, 2, 6))),
        ("learn Python in three months", PlanRequest(("Python",), date(2027, 4, 6))),
        ("Calculus I, no exam, until June 1", PlanRequest(("Calculus I",), date(2027, 6, 1))),
        ("optics exam 2027-02-30", PlanRequest(("optics",), exam=True, unclear_date="2027-02-30")),
        (
            "revision for French, exams start May 10",
            PlanRequest(("French",), date(2027, 5, 10), True),
        ),
        ("6.7高考 数学 每天2h 周日休", PlanRequest(("数学",), date(2027, 6, 7), True, 120, (6,))),
        (
            "微积分，工作日1小时周末3小时",
            PlanRequest(("微积分",), minutes=180, week=(60,) * 5 + (180,) * 2),
        ),
        ("高考数学，每天1小时", PlanRequest(("数学",), date(2027, 6, 7), True, 60)),
        ("数学，春节前学完", PlanRequest(("数学",), date(2027, 2, 6))),
        ("数学，平时1小时，周末休息", PlanRequest(("数学",), minutes=60, rest_days=(5, 6))),
        (
            "maths, 30-45 min weekdays, 1 hour Saturdays",
            PlanRequest(("maths",), minutes=60, rest_days=(6,), week=(30,) * 5 + (60, 0)),
        ),
        (
            "期末考试：数学1月18日，物理1月19日，每天90分钟",
            PlanRequest(
                ("数学", "物理"),
                date(2027, 1, 19),
                True,
                90,
                exams=(("数学", date(2027, 1, 18)), ("物理", date(2027, 1, 19))),
            ),
        ),
        ("寒假帮我安排下力学复习", PlanRequest(("力学",))),
        (
            "revise optics til easter, abt an hour a day",
            PlanRequest(("optics",), date(2027, 3, 28), minutes=60),
        ),
        ("make me a study plan", PlanRequest()),
        ("帮我做个学习计划", PlanRequest()),
    ],
)
def test_plan_requests(text, expected):
    assert read_plan_request(text, TODAY) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("only 45 minutes a day and keep Sundays free", Changes(minutes=45, rest_days=(6,))),
        ("每天减少15分钟，周末休息", Changes(minutes=45, rest_days=(5, 6))),
        ("周末每天加到2小时", Changes(week=(None,) * 5 + (120, 120))),
        ("study on Sundays, Mondays off", Changes(rest_days=(0,), study_days=(6,))),
        ("15 minutes more a day", Changes(minutes=75)),
        ("no more than half an hour", Changes(minutes=30)),
        ("too much, 40 min max", Changes(minutes=40)),
        ("more mechanics less calculus", Changes(more=("mechanics",), less=("calculus",))),
        ("多安排力学", Changes(more=("力学",))),
        ("drop calculus, otherwise fine", Changes(drop=("calculus",))),
        ("add Optics and waves", Changes(add=("Optics", "waves"))),
        ("把微积分换成光学", Changes(add=("光学",), drop=("微积分",))),
        ("remove the Sunday rest day", Changes(study_days=(6,))),
        ("Sundays off, Saturdays too", Changes(rest_days=(5, 6))),
        ("study on Saturdays too", Changes(study_days=(5,))),
        ("每天45分钟 周日休息 多安排力学", Changes(minutes=45, rest_days=(6,), more=("力学",))),
        ("下周一再开始，每天少学点", Changes(minutes=45, start=date(2027, 1, 11))),
        ("can we start on Jan 20", Changes(start=date(2027, 1, 20))),
        ("周六不用休息", Changes(study_days=(5,))),
        ("the exam moved to June 10", Changes(end=date(2027, 6, 10))),
        ("she's away March 3 to March 4", Changes(blocked=(date(2027, 3, 3), date(2027, 3, 4)))),
        ("提醒时间改到晚上九点", Changes(remind_at="21:00")),
        ("no weekends. Make it more fun", Changes(rest_days=(5, 6), unread="Make it more fun")),
    ],
)
def test_changes(text, expected):
    assert read_changes(text, TODAY, 60) == expected


@pytest.mark.parametrize(
    "text",
    [
        "spend 20 minutes on mechanics",
        "add 30 minutes on Saturdays",
        "3月20日一模",
        "rest on Mondays instead",
        "改成周一休息",
        "不要休息日",
        "加一次模考",
        "春节休息",
        "30 minutes starting Monday",
        "2 hours is too much",
        "don't drop calculus",
        "move the exam to Feb 30",
        "more breaks",
        "不要太累",
    ],
)
def test_feedback_that_is_not_understood_changes_nothing(text):
    assert read_changes(text, TODAY, 60) == Changes(unread=text)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("optics starting next Monday, exam June 7", date(2027, 1, 11), date(2027, 6, 7)),
        ("下周一开始复习数学，6月7日考试", date(2027, 1, 11), date(2027, 6, 7)),
        ("从下周开始学英语，两周", date(2027, 1, 11), date(2027, 1, 24)),
        ("physics from Jan 11 to Feb 20", date(2027, 1, 11), date(2027, 2, 20)),
        ("考试6月7日开始，数学", None, date(2027, 6, 7)),
        ("三个月学会 Python", None, date(2027, 4, 6)),
        ("chemistry exam next month", None, None),
    ],
)
def test_start_and_end(text, start, end):
    request = read_plan_request(text, TODAY)
    assert (request.start, request.end, len(request.subjects)) == (start, end, 1)


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("calculus, my parents are divorcing so I can't focus, 60 minutes a day", ("calculus",)),
        ("我最近失眠，帮我做个数学复习计划", ("数学",)),
        ("我最近失眠想复习数学", ("数学",)),
        ("数学复习计划 我被骚扰", ("数学",)),
        ("我有哮喘，想学吉他", ("吉他",)),
        ("I have lupus and need a study plan for optics", ("optics",)),
        ("calculus, got kicked out, dad in prison", ("calculus",)),
        ("help me plan my Latin revision because I was arrested", ("Latin",)),
        ("family law and the Great Depression", ("family law", "Great Depression")),
        ("calculus, cell division, Latin", ("calculus", "cell division", "Latin")),
        ("I'm struggling with integration by parts", ("integration by parts",)),
        ("I need help with organic chemistry", ("organic chemistry",)),
    ],
)
def test_personal_remarks_are_not_subjects(text, subjects):
    assert read_plan_request(text, TODAY).subjects == subjects


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("extend by two weeks", Changes(end=date(2027, 3, 15))),
        ("延长两周，轻松一点", Changes(end=date(2027, 3, 15), minutes=45)),
        ("提前一周结束", Changes(end=date(2027, 2, 22))),
        ("lighter", Changes(minutes=45)),
        ("too heavy, 30 min a day", Changes(minutes=30)),
        ("one more day off", Changes(unread="one more day off")),
    ],
)
def test_changes_that_count_from_the_present_plan(text, expected):
    assert read_changes(text, TODAY, 60, date(2027, 3, 1)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "calculus and mechanics, exam on 2027-06-07, 60 minutes a day",
        "I have a maths exam on 7 June and can study an hour a day",
        "guitar 30 minutes a day on weekdays until June 7, 2027",
        "Latin by Friday, 30 min a day",
        "帮我制定微积分和力学的复习计划，6月7日考试，每天一小时",
        "我想三个月学完线性代数，每天半小时，周末休息，晚上8点提醒我",
        "make me a study plan",
    ],
)
def test_a_request_that_is_understood_whole_leaves_nothing_unread(text):
    assert read_plan_request(text, TODAY).unread == ""


@pytest.mark.parametrize(
    ("subject", "wish"),
    [
        ("数学", "周三有补习班"),
        ("数学", "周三补习2小时"),
        ("数学", "高三"),
        ("数学", "国庆休息"),
        ("数学", "每周学5天"),
        ("数学", "周末能多学点"),
        ("数学", "我现在90分想提到120"),
        ("数学", "导数和圆锥曲线比较差"),
        ("数学", "集合复数不用复习"),
        ("数学", "晚自习后学"),
        ("maths", "swimming"),
        ("maths", "higher tier"),
        ("maths", "football on Wednesdays"),
        ("maths", "piano Tuesday"),
        ("maths", "more at weekends"),
        ("maths", "school trip on March 9"),
        ("maths", "I want an A"),
    ],
)
def test_a_wish_that_cannot_be_honoured_is_unread_and_changes_nothing(subject, wish):
    plain = (
        "maths, exam June 7, 60 minutes a day, "
        if wish.isascii()
        else "数学，6月7日高考，每天1小时，"
    )
    request = read_plan_request(plain + wish, TODAY)
    assert request.unread == wish
    assert (request.end, request.minutes, request.rest_days) == (date(2027, 6, 7), 60, ())
    assert request.subjects == (subject,)


def test_minutes_for_some_days_name_no_subject_and_no_date():
    request = read_plan_request("平时40分钟，周末2小时", TODAY)
    assert (request.subjects, request.end) == ((), None)
    assert (request.week, request.unread) == ((40, 40, 40, 40, 40, 120, 120), "")


@pytest.mark.parametrize("text", ["周末多加30分钟", "明天2小时", "2 hours on Saturday"])
def test_minutes_for_one_day_do_not_end_the_plan_on_it(text):
    assert read_changes(text, TODAY, 60) == Changes(unread=text)


def test_two_exams_longer_weekends_and_a_club():
    request = read_plan_request(
        "GCSE maths and chemistry, maths paper 1 on 13 May, chemistry on 17 May, 30 mins on "
        "school nights and 2 hours at weekends, football on Wednesdays",
        TODAY,
    )
    assert dict(request.exams) == {"GCSE maths": date(2027, 5, 13), "chemistry": date(2027, 5, 17)}
    assert request.week == (30, 30, 30, 30, 30, 120, 120)
    assert (request.unread, request.maybe_off) == ("football on Wednesdays", (2,))


@pytest.mark.parametrize(
    "text",
    [
        "maths exam 13 May and chemistry",
        "maths and physics, exam 13 May, physics exam 17 May",
        "maths by 1 May, physics by 1 June",
        "physics, exam two weeks from tomorrow",
        "physics, exam first monday of may",
        "高考数学，3月20日一模",
        "数学，每周三考试",
        "语文，数学6月7日考试，物理3月20日考试",
    ],
)
def test_a_date_that_may_not_be_the_whole_plan_s_is_not_taken(text):
    request = read_plan_request(text, TODAY)
    assert (request.end, request.exams) == (None, ())
    assert request.unread


@pytest.mark.parametrize(
    "text",
    [
        "maths and physics, 30 minutes each",
        "数学30分钟，英语30分钟",
        "数学和英语，数学每天30分钟",
        "数学，早上30分钟，晚上1小时",
        "数学，上学期间每天1小时，寒假每天3小时",
        "数学，周末2小时",
    ],
)
def test_a_length_that_may_not_be_every_day_s_is_not_taken(text):
    request = read_plan_request(text, TODAY)
    assert (request.minutes, request.week) == (None, ())
    assert request.unread


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("for Student A: GCSE maths", "GCSE maths"),
        ("for Tom, maths", "maths"),
        ("for Tom maths", "maths"),
        ("给小明做个数学计划", "数学"),
        ("王小明：数学", "数学"),
        ("数学 高考 每天晚自习后半小时", "数学"),
        ("吉他，初学者", "吉他"),
    ],
)
def test_a_person_or_a_circumstance_is_no_subject(text, subject):
    request = read_plan_request(text, TODAY)
    assert request.subjects == (subject,)
    assert request.unread
