"""What a tutor is told of a student or a class, and what nobody else is."""

import pytest

from graph.reports import writing
from memory.people import roster
from schedules.assignments import hand_in_store
from schedules.assignments.types import HandIn
from schedules.progress import plan_progress
from tests.scenarios.daily.test_progress import CLASS, DAY, NOW, enrol
from tests.support import known_class
from tests.support.fakes.model import Calls
from tests.support.school import ZONE

LETTER = (
    "Hello, news of {name}. {plans} {days}. {work} {missing} {marks} {exams} {weak} {asked} "
    "{topics} Please go over mistakes together."
)


@pytest.fixture
async def known(school):
    await known_class.meet(school)


async def told(school, text, user=None):
    """What the group sees, and what the tutor gets in private, for words said in the group."""
    sent = await school.after(lambda: school.post(user or school.tutor, text))
    return [
        "\n".join(each.text for each in sent if each.chat_id == chat.id)
        for chat in (school.group, school.tutor)
    ]


def writes(model, arguments, *drafts):
    left = list(drafts)

    def reply(request):
        if request.wants_json:
            return {"text": left.pop(0) if len(left) > 1 else left[0]}
        return Calls(("class_report", arguments))

    model.reply = reply


async def test_a_students_record_goes_to_the_tutor_in_private(school, known):
    for text in ("小王最近怎么样", "/进度 王小明", "/进度 01", "看看王小明这周学得怎么样？"):
        group, private = await told(school, text)
        assert "私聊" in group and "王" not in group
        for fact in ("应学习 9 天，完成 6 天，部分完成 1 天", "应交作业 3 份，已交 2 份", "7/10"):
            assert fact in private
        assert "数学 92/150（班级平均 94）" in private and "02-25、02-28" in private
        assert "/classes/telegram:-100/students/telegram:1" in private
        assert "zqsecret" not in private and "3/10" not in private


async def test_namesakes_are_asked_about_and_one_with_no_account_has_marks(school, known):
    question = await school.whisper(school.tutor, "How is 张伟 doing?")
    assert "数学 95" in (await school.press(school.tutor, question, "张伟 (04)")).text
    assert "数学 96" in (await school.whisper(school.tutor, "/progress 赵敏")).text
    assert "Nobody" in (await school.whisper(school.tutor, "/progress Nobody")).text
    assert "👤" not in (await school.whisper(school.tutor, "今天天气怎么样")).text


async def test_a_classmate_or_a_parent_is_sent_to_the_tutor(school, known):
    for user in (school.classmate, school.tg.user(8, "张伟妈妈")):
        for text in ("张伟这周学得怎么样", "/进度 王小明", "给王小明家长写一份学习报告"):
            group, private = await told(school, text, user)
            assert "联系老师" in group and "92" not in group and "应学习" not in group + private


async def test_code_writes_to_a_parent_and_names_no_classmate(school, known):
    group, private = await told(school, "给王小明家长写一份学习报告")
    letter = school.tg.sent[-1].text if school.tg.sent[-1].chat_id > 0 else school.tg.sent[-2].text
    assert letter.startswith("王小明家长，您好") and "Corrections with …" in letter
    assert "92/150" in letter and "李思雨" not in private and "王" not in group


async def test_a_model_words_the_letter_and_code_puts_the_figures_in(school, known, model):
    arguments = {"student": "王小明", "kind": "for_parent"}
    writes(model, arguments, f"{LETTER} He scored 98.", LETTER)
    _, private = await told(school, "write to his parents, keep it kind")
    assert "news of 王小明. Study plan: calculus. Study days done: 6 of 9, and 1 more" in private
    assert "98" not in private and "wording is a model's" in private
    asked = str([each.body for each in model.requests if each.wants_json])
    assert "keep it kind" in asked and "zqsecret" not in asked and "李思雨" not in asked

    writes(model, arguments, f"{LETTER} 李思雨 did better.")
    _, private = await told(school, "write it again")
    assert "made from the records" in private and "李思雨" not in private


@pytest.mark.parametrize(
    ("words", "refused"),
    [
        *((each, True) for each in ("９８", "ninety marks", "half of it", "top of the class")),
        *(
            (each, True)
            for each in ("考了九十八分", "缺了两次", "全班第一", "{rank}", "每天十分钟")
        ),
        *((each, False) for each in ("十分认真，一起加油，一定会进步", "One thing to try first")),
    ],
)
def test_a_figure_is_refused_in_digits_or_words(words, refused):
    assert bool(writing.fault_in(f"{{name}} {words}", {"name": "A"}, ["name"], [])) is refused


async def test_who_has_not_checked_in_is_told_by_name_and_day(school, known):
    group, private = await told(school, "这周谁没打卡")
    assert "王" not in group
    assert private.replace("• ", "").splitlines()[1:] == [
        "❌ 02-23 以来有没打卡的（2 人）",
        "周四、周日：王小明",
        "周日：张伟 (04)",
        "其中 1 人从未打卡",
        "🕘 今天还没打卡（3 人）：王小明、张伟 (03)、张伟 (04)",
    ]


async def test_the_report_with_no_arguments_answers_that_too(school, known, model):
    writes(model, {}, "")
    _, private = await told(school, "anyone slacking on check-ins?")
    assert "Students: 5" in private and "Thu, Sun: 王小明" in private
    assert "On track (2): 李思雨, 张伟 (03)" in private and "no account yet (1): 赵敏" in private
    assert "Chain rule test · due 02-28 10:00 · 2 of 5 handed in" in private


async def test_on_the_second_evening_those_who_never_checked_in_are_not_on_track(school):
    await school.whisper(school.tutor, "/help")
    for user in (school.student, school.classmate):
        await school.say(user, "/help")
    await school.approved_plan(
        "/plan class calculus, exam on 2027-06-07, 30 minutes a day", school.tutor
    )
    for _ in range(2):
        await school.next_day("21:00")
        await school.after(lambda: school.post(school.student, "done"))
    _, private = await told(school, "/class")
    assert "On track (1): Student A" in private and "Tue: Student B" in private


async def test_six_classes_share_one_short_report(school, known):
    def more(sql):
        for n in range(1, 6):
            key = f"telegram:-30{n}"
            roster.add_class(sql, roster.Class(key, "telegram", key[9:], f"{n}班", "en", ZONE.key))
            roster.join(sql, key, "telegram:3", True)
            for person in (f"telegram:{n}{each:03}" for each in range(50)):
                roster.add_person(sql, person, person[9:])
                roster.join(sql, key, person, False)

    await school.start(tutors="telegram:3")
    await school.app.services.database.write(more)
    [report] = await school.after(lambda: school.tg.say(school.tutor, "/class"))
    assert report.text.count("students: 50") == 5 and "Thu, Sun: 王小明" in report.text
    assert len(report.text) < 900
    assert "学生 50 人" in (await school.whisper(school.tutor, "/class 2班")).text


async def test_only_a_students_own_acts_end_their_silence(school):
    database = school.app.services.database

    def verdicts(sql):
        return [each.verdict for each in plan_progress.of_class(sql, CLASS, (), NOW).students]

    for number in (1, 2):
        await database.write(enrol, number, "d")
        await database.write(enrol, number, subject="mechanics", approved=0)
    assert await database.read(verdicts) == ["quiet", "quiet"]
    handed = HandIn(assignment_id="w", person_id="telegram:2", handed_at=NOW - DAY)
    await database.write(hand_in_store.save, handed)
    assert await database.read(verdicts) == ["quiet", "behind"]
