"""A tutor sets work: by command, in a sentence, and through the model."""

import json

import pytest

from schedules.assignments import file_store
from tests.support.scripting import acts, look, run
from tests.support.setting_work import (
    PAGE,
    confirm,
    due,
    enrol,
    more_classes,
    set_work,
    stock_bank,
    stored,
    to,
)

TOMORROW = {"title": "page 45", "due": "2027-03-02 21:00"}


@pytest.fixture(autouse=True)
async def known_class(school):
    await enrol(school, school.student, school.classmate)


async def test_work_is_confirmed_and_then_announced_once(school):
    asked = await school.say(school.tutor, PAGE)
    assert "2027-03-02 Tue 21:00" in asked.text and "Maths (students: 2)" in asked.text
    assert await stored(school) == []
    assert "someone else" in await school.press(school.student, asked, "Confirm")

    [news] = await school.after(lambda: school.post(school.tutor, "Confirm"))
    assert "page 45" in news.text and "Tue 21:00" in news.text and news.buttons == ["Hand in"]
    await school.press(school.tutor, asked, "Confirm")
    assert [(each.title, due(each)) for each in await stored(school)] == [
        ("page 45", "03-02 21:00")
    ]
    assert "set already" in (await school.say(school.tutor, PAGE)).text


async def test_with_no_deadline_it_asks_for_one(school):
    asked = await school.say(school.tutor, "/作业 五三P32第1-8题")
    assert "什么时候截止" in asked.text and "2027-03-02 周二 21:00" in asked.buttons

    again = await school.say(school.tutor, "昨天", reply_to=asked)
    assert "不是我能读懂的" in again.text
    either = await school.say(school.tutor, "周五9点")
    assert either.buttons == ["2027-03-05 周五 09:00", "2027-03-05 周五 21:00", "取消"]
    await confirm(school, await school.press(school.tutor, either, either.buttons[1]))
    assert [(w.title, due(w)) for w in await stored(school)] == [("五三P32第1-8题", "03-05 21:00")]


@pytest.mark.parametrize(
    ("said", "title", "deadline"),
    [
        ("布置作业：五三P32第1-8题，明晚9点前交", "五三P32第1-8题", "03-02 21:00"),
        ("今天的作业是练习册第45页，周一交", "练习册第45页", "03-08 23:59"),
        ("Read chapter 3 by Thursday 4pm", "Read chapter 3", "03-04 16:00"),
    ],
)
async def test_with_no_model_a_sentence_is_offered_as_work(school, said, title, deadline):
    await set_work(school, said)

    assert [(each.title, due(each)) for each in await stored(school)] == [(title, deadline)]


async def test_an_unclear_sentence_points_to_the_command_and_a_students_sets_nothing(school):
    assert "/作业 练习册" in (await school.say(school.tutor, "今天数学作业多一点，每天30分钟")).text
    reply = await school.say(school.student, "今天的作业是练习册第45页，周一交")
    assert "要布置" not in reply.text


@pytest.mark.parametrize(
    "command",
    [
        "/作业 口算第3页，明天交，答案：1.ZEBRA 2.C",
        "/homework page 3, due Friday\nThe answers are ZEBRA and 7",
        "/作业 口算第3页 答案是ZEBRA，明天交",
    ],
)
async def test_a_key_that_is_typed_in_the_group_is_not_repeated_there(school, command):
    sent = await school.after(lambda: school.post(school.tutor, command))
    [asked] = to(sent, school.tutor)
    sent += await confirm(school, asked)

    assert "ZEBRA" in asked.text and "ZEBRA" in (await stored(school))[0].rubric
    assert [each for each in to(sent, school.group) if "ZEBRA" in each.text] == []


async def test_a_sheet_goes_with_the_announcement_and_a_key_does_not(school):
    sheet = ("document", "sheet.txt", b"1. Solve x + 1 = 2\n2. Solve x - 1 = 2")
    asked = await school.whisper(school.tutor, PAGE, attach=sheet)
    [news] = [each for each in to(await confirm(school, asked), school.group) if each.files]
    assert news.files[0][1:] == sheet[1:]

    key = ("document", "参考答案.txt", b"1. B\n2. C\n3. A\n4. D")
    asked = await school.whisper(school.tutor, "/homework test, due Friday", attach=key)
    assert "Kept as the key" in asked.text and "Send all files" in asked.buttons
    assert not any(each.files for each in await confirm(school, asked))
    work = (await stored(school))[-1]
    [kept] = await school.app.services.database.read(file_store.listed, work.id, "key")
    assert kept.size == len(key[2])


async def test_work_for_some_students_goes_only_to_them(school):
    sent = await school.after(
        lambda: school.post(school.tutor, "/homework for Student B: redo page 3, due Friday")
    )
    sent += await confirm(school, to(sent, school.tutor)[0])

    assert "redo page 3" in to(sent, school.classmate)[0].text and to(sent, school.student) == []
    [line] = to(sent, school.group)
    assert "Student B" not in line.text and "redo" not in line.text
    assert "redo" not in (await school.say(school.classmate, "/today")).text
    assert "redo" in (await school.whisper(school.classmate, "/today")).text
    assert "redo" not in (await school.whisper(school.student, "/today")).text


async def test_several_classes_take_one_message_and_one_confirmation(school):
    three, five = await more_classes(school, "高三3班", "高三5班")

    asked = await school.whisper(school.tutor, "/作业 所有班：五三P32，明天交")
    sent = await confirm(school, asked)
    assert asked.text.count("五三P32") == 1
    assert all(len(to(sent, group)) == 1 for group in (school.group, three, five))

    asked = await school.whisper(school.tutor, "/作业 周五交\n3班：试卷一\n5班：试卷二，后天交")
    sent = await confirm(school, asked)
    assert "试卷一" in to(sent, three)[0].text and "03-05" in to(sent, three)[0].text
    assert "试卷二" in to(sent, five)[0].text and "03-03" in to(sent, five)[0].text

    which = await school.whisper(school.tutor, "/作业 背单词，明天交")
    sent = await confirm(school, await school.press(school.tutor, which, "高三5班"))
    assert to(sent, five) and not to(sent, three)


@pytest.mark.parametrize(
    ("said", "deadline"),
    [("给全班出10道导数题，周五前做完", "03-05 23:59"), ("/测验 全班 导数 10", "03-02 21:00")],
)
async def test_a_class_test_is_an_assignment_with_questions(school, said, deadline):
    await stock_bank(school, 12)
    asked = await school.say(school.tutor, said)
    [news] = await confirm(school, asked)

    [test] = await stored(school)
    assert len(test.questions) == 10 and due(test) == deadline
    assert asked.text.count("的导数是多少") == 10 and ".0" not in asked.text
    assert "10" in news.text and "的导数" not in news.text


async def test_a_shortfall_of_questions_is_said(school):
    await stock_bank(school, 6, topic="斑马")

    assert (
        "你要 10 道题，只找到 6 道" in (await school.say(school.tutor, "/测验 全班 斑马 10")).text
    )
    assert "没有找到" in (await school.say(school.tutor, "/测验 全班 长颈鹿 10")).text
    assert "1 到 50" in (await school.say(school.tutor, "/测验 全班 斑马 99")).text
    assert "只有老师" in (await school.say(school.student, "/测验 全班 斑马 10")).text


async def test_in_a_poll_a_choice_in_words_is_counted(school):
    await stock_bank(school, 1, topic="斑马")
    running = await school.say(school.tutor, "/测验 全班 斑马")
    await school.after(lambda: school.tg.say(school.student, "选B", chat=school.group))
    await school.after(lambda: school.tg.say(school.classmate, "是B吗？", chat=school.group))

    assert list(school.tg.reactions.values()) == ["👍"]
    assert "1 人作答，1 人答对" in (await school.press(school.tutor, running, "结束作答")).text


async def test_nothing_is_set_by_one_who_is_no_longer_a_tutor_or_after_the_deadline(school):
    asked = await school.say(school.tutor, "/homework page 9, due in 20 minutes")
    await school.skip(minutes=30)
    assert "has passed" in (await confirm(school, asked))[0].text

    asked = await school.say(school.tutor, PAGE)
    await school.after(lambda: school.tg.set_admin(school.group, school.tutor, False))
    await confirm(school, asked)
    assert await stored(school) == []


async def test_the_model_needs_only_a_title_and_a_deadline(school, model):
    acts(model, ("set_assignment", TOMORROW))
    assert "tutor" in (await school.say(school.student, "set page 45 for everyone")).text
    await set_work(school, "page 45 for tomorrow night pls")
    assert [(w.title, due(w)) for w in await stored(school)] == [("page 45", "03-02 21:00")]

    await look(school, model, school.tutor)
    assert "Assignment page 45, due 2027-03-02 Tue 21:00: Maths #" in model.answered[-1].system
    tag = "#" + (await stored(school))[0].id[:4]
    acts(model, ("set_assignment", {"id": tag, "due": "2027-03-05"}))
    await set_work(school, "give them till friday")
    assert [due(each) for each in await stored(school)] == ["03-05 23:59"]

    acts(model, run("collect_work", f"missing {tag}"))
    sent = await school.after(lambda: school.post(school.tutor, "who still owes it"))
    assert "Student A, Student B" in to(sent, school.tutor)[0].text


async def test_a_bad_call_goes_back_to_the_model(school, model):
    for given, why in [
        ({"due": "2027-02-01 09:00"}, "has passed"),
        ({"due": "9999-12-31 23:59"}, "180 days"),
        ({"due": "soonish"}, "couldn't read"),
        ({"title": "x" * 200}, "limit is 120"),
        ({"total": -1}, "above 0"),
        ({"questions": [{"text": "1+1", "options": ["1", "2"], "answer": "E"}]}, "none of its"),
        ({"id": "#zzzz"}, "No recent work"),
    ]:
        acts(model, ("set_assignment", TOMORROW | given))
        assert why in (await school.say(school.tutor, "set it")).text


async def test_the_models_several_calls_share_a_confirmation(school, model):
    three, five = await more_classes(school, "高三3班", "高三5班")
    questions = [
        {"text": "2+2", "options": ["A. 3", "B. 4"], "answer": "4"},
        {"text": "Capital of Peru?", "answer": "Lima", "points": 2},
    ]
    acts(
        model,
        ("set_assignment", TOMORROW | {"classes": "3班", "questions": questions, "total": 30}),
        ("set_assignment", {"title": "essay", "due": "2027-03-05 08:00", "classes": "5班"}),
    )
    [asked] = await school.after(lambda: school.tg.say(school.tutor, "this for 3, essay for 5"))
    sent = await confirm(school, asked)

    assert "Lima" in asked.text and "Lima" not in to(sent, three)[0].text
    assert "essay" in to(sent, five)[0].text
    keys = [(q["item"]["answer"], q["points"]) for q in (await stored(school))[0].questions]
    assert keys == [("B", 10), ("Lima", 20)]


async def test_asking_again_replaces_the_earlier_confirmation(school):
    first = await school.say(school.tutor, PAGE)
    await set_work(school, "/homework page 45, due Friday")
    await confirm(school, first, "Confirm")

    assert [due(each) for each in await stored(school)] == ["03-05 23:59"]


@pytest.mark.parametrize("title", ["核对答案：第3页", "Explain why the answer is negative"])
async def test_a_title_that_speaks_of_an_answer_is_no_key(school, title):
    await set_work(school, f"/homework {title}, due Friday")

    assert [(each.title, each.rubric) for each in await stored(school)] == [(title, "")]


async def test_a_name_that_nobody_has_is_not_announced(school):
    reply = await school.whisper(school.tutor, "/homework for Zebulon: redo it, due Friday")

    assert "Zebulon" in reply.text and not reply.buttons


async def test_a_question_is_found_by_the_words_of_its_topic(school):
    stems = ["曲线 y = x³ 在点 (1, 1) 处的切线斜率是", "集合 {1, 2} 的子集个数是"]
    rows = ({"question": stem, "options": {"A": "3", "B": "4"}, "answer": "A"} for stem in stems)
    library = school.app.services.library
    await library.add("\n".join(map(json.dumps, rows)).encode(), "paper.jsonl", "telegram:-100")

    sent = await school.after(lambda: school.post(school.tutor, "/测验 全班 导数"))
    assert "切线斜率是" in sent[0].text


async def test_a_sheet_need_not_be_readable(school):
    recording = ("file", "listening.zip", b"PK\x03\x04")
    asked = await school.say(school.tutor, PAGE, attach=recording)

    assert asked.text.startswith("Set this work?")
    assert (await confirm(school, asked))[0].files == [recording]


async def test_the_announcements_button_starts_a_test_in_private(school):
    await stock_bank(school, 2, topic="斑马")
    [news] = await set_work(school, "/测验 全班 斑马 2")

    for student in (school.student, school.classmate):
        first = await school.press(student, news, news.buttons[0])
        assert first.chat_id == student.id and "的导数是多少" in first.text
