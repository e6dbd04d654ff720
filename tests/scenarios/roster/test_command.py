import pytest

from graph.people import orders
from graph.people.orders import Order
from memory.learner import exam_marks
from memory.learner.exam_marks import Mark
from memory.people import roles
from memory.privacy import ownership
from schedules.study_plans import plan_store
from tests.scenarios.roster.conftest import CLASS, LI, NICKNAME, OTHER_ZHANG, PARENT, TUTOR
from tests.support.platforms.onebot import GROUP
from tests.support.scripting import acts, run

LIST = [("王小明", "23"), ("李华", "2"), ("赵敏", "3"), ("张伟", "4"), ("张伟", "5"), ("孙悦", "6")]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("张伟妈妈是学生", [Order("张伟妈妈", "student")]),
        (
            "李明家长 学生；花开富贵 家长",
            [Order("李明家长", "student"), Order("花开富贵", "observer")],
        ),
        ("李老师 物理老师", [Order("李老师", "tutor", "物理")]),
        ("我是数学老师。", [Order("", "tutor", "数学")]),
        ("数学老师 是老师", [Order("数学老师", "tutor")]),
        ("Mr Lee is a teacher", [Order("Mr Lee", "tutor")]),
        ("Mr Lee is the physics teacher", [Order("Mr Lee", "tutor", "physics")]),
        ("me is tutor further maths", [Order("", "tutor", "further maths")]),
        ("Student A is a parent", [Order("Student A", "observer")]),
        ("追风少年=6号孙悦", [Order("追风少年", listed="6号孙悦")]),
        ("tommy = nobody", [Order("tommy")]),
        ("把张伟、李华设为家长", [Order("张伟", "observer"), Order("李华", "observer")]),
        ("张妈不是家长", []),
        ("Tom is no teacher", []),
        ("谁是家长", []),
        ("Tom is not a parent", []),
        ("张伟是学生；还有别的", []),
    ],
)
def test_an_order_is_read_whole_or_not_at_all(text, wanted):
    assert orders.read(text) == wanted


@pytest.mark.slow
async def test_the_roster_goes_in_private_and_shows_what_was_assumed(room):
    room.qq.cards[GROUP, 30020] = "数学老师"
    await room.with_list(*LIST)
    sent = await room.say(TUTOR, "/名单")
    [public], [private] = (
        [m["text"] for m in sent if bool(m["group"]) == g] for g in (True, False)
    )

    assert "私聊" in public and "张伟" not in public
    assert "认作家长（1 人）：张伟妈妈" in private and "算作学生：数学老师" in private
    assert "还没对应账号（3 人）：张伟 (4)、张伟 (5)、孙悦" in private
    assert "张伟 (4) 可能是：张伟 (…0005)、张伟 (…0006)" in private
    assert "只有本班老师" in await room.whisper(30020, "/名单")


@pytest.mark.slow
async def test_a_tutor_corrects_a_role_and_no_card_undoes_it(room):
    await room.with_class_plan()
    assert "张伟妈妈 (…0001) 改为" in await room.whisper(
        TUTOR, "/名单 张伟妈妈是学生；追风少年是家长"
    )
    await room.whisper(TUTOR, "确认")
    await room.after(room.qq.set_card(GROUP, PARENT, "张伟的妈妈"))

    assert list(await room.database.read(roles.observers, CLASS)) == [f"qq:{NICKNAME}"]
    assert await room.database.read(plan_store.live, f"qq:{PARENT}")
    assert not await room.database.read(plan_store.live, f"qq:{NICKNAME}")


@pytest.mark.slow
async def test_namesakes_are_asked_about_on_both_sides_of_a_match(room):
    await room.with_list(*LIST)
    assert "2. 张伟 (…0006)" in await room.whisper(TUTOR, "/名单 张伟 = 张伟")
    assert "1. 张伟 (4)\n2. 张伟 (5)" in await room.whisper(TUTOR, "2")
    await room.whisper(TUTOR, "1")
    await room.whisper(TUTOR, "确认")

    by_number = {each.number: each.person_id for each in await room.students()}
    assert (by_number["4"], by_number["5"]) == (f"qq:{OTHER_ZHANG}", "")


@pytest.mark.slow
async def test_taking_a_classmates_name_gains_nothing_until_a_tutor_agrees(room):
    outcome = await room.with_list(*LIST)
    [absent] = outcome.no_account
    marks = {absent: [Mark("数学", "137.5", 137.5)]}
    await room.database.write(exam_marks.save, CLASS, "月考", marks, room.clock.now())

    async def has_marks(user):
        return "137.5" in str(await room.database.read(ownership.export, [f"qq:{user}"], ()))

    await room.after(room.qq.join(GROUP, 50001, "6号孙悦"))
    assert [e.person_id for e in await room.students() if e.name == "孙悦"] == ["qq:50001"]
    assert not await has_marks(50001)
    await room.whisper(50001, "/forget")
    await room.whisper(50001, "确认")
    for user in (LI, NICKNAME):
        await room.after(room.qq.set_card(GROUP, user, "孙悦"))
    assert not (await has_marks(LI) or await has_marks(NICKNAME))

    assert "孙悦 (6) 对应账号“孙悦”（原来叫“追风少年”）" in await room.whisper(TUTOR, "/名单")
    await room.whisper(TUTOR, "确认")
    assert await has_marks(NICKNAME) and not await has_marks(LI)


async def test_telegram_says_how_many_it_knows_and_how_to_count_the_rest(school):
    school.tg.sizes[school.group.id] = 31
    await school.say(school.tutor, "/help")
    await school.say(school.student, "/help")
    shown = (await school.whisper(school.tutor, "/roster")).text

    assert "31 members, of whom 2 are known" in shown and "spreadsheet" in shown


async def test_a_sentence_makes_a_tutor_with_a_subject_but_never_leaves_none(school, model):
    for user in (school.tutor, school.student):
        await school.say(user, "/help")
    refused = await school.whisper(school.tutor, "/roster me is student")
    assert "only tutor" in (await school.press(school.tutor, refused, "Confirm")).text

    acts(model, run("roster", "Student A is tutor physics"))
    asked = await school.whisper(school.tutor, "Student A actually takes them for physics")
    await school.press(school.tutor, asked, "Confirm")

    assert (
        "Tutors: Student A (physics), Tutor"
        in (await school.whisper(school.student, "/roster")).text
    )


@pytest.mark.slow
async def test_plans_and_excuses_take_real_names_and_ask_about_namesakes(room):
    await room.with_list(*LIST)

    assert "王小明" in await room.whisper(TUTOR, "/请假 23号王小明 3天")
    assert "1. 张伟 (4)\n2. 张伟 (5)" in await room.whisper(TUTOR, "/请假 张伟 3天")
    assert "还没有对应的账号" in await room.whisper(TUTOR, "1")
    plan = "数学，6月7日期末考试，每天30分钟"
    assert "1. 张伟 (4)\n2. 张伟 (5)" in await room.whisper(TUTOR, f"/计划 给张伟 {plan}")
    assert "还没有对应的账号" in await room.whisper(TUTOR, "2")
    assert "批准" in await room.whisper(TUTOR, f"/计划 给赵敏 {plan}")


async def test_a_file_sent_with_the_command_is_taken_for_the_class_list(school):
    await school.say(school.tutor, "/help")
    sheet = ("file", "7B.csv", b"No,Name\n1,Ann Lee\n2,Bo Chen\n3,Cy Diaz\n")
    await school.whisper(school.tutor, "/roster", attach=sheet)
    await school.whisper(school.tutor, "Confirm")

    assert "no account (3): Ann Lee" in (await school.whisper(school.tutor, "/roster")).text


async def test_the_model_is_told_that_a_parent_is_no_student(school, model):
    await school.say(school.tutor, "/help")
    await school.say(school.tg.user(9, "Ann's mum"), "how has Ann been doing?")

    assert "Sender: a parent or other observer" in model.requests[0].everything


@pytest.mark.slow
async def test_a_waiting_plan_is_listed_and_approved_by_real_name(room):
    await room.with_list(*LIST)
    await room.whisper(TUTOR, "/名单 追风少年 = 孙悦")
    await room.whisper(TUTOR, "确认")
    for user in (LI, NICKNAME):
        await room.say(user, "/计划 数学，6月7日期末考试，每天30分钟")

    assert "孙悦" in await room.whisper(TUTOR, "/待审批")
    await room.whisper(TUTOR, "批准孙悦的计划")
    plans = [await room.database.read(plan_store.live, f"qq:{user}") for user in (LI, NICKNAME)]
    assert [each.status for [each] in plans] == ["waiting", "active"]


@pytest.mark.parametrize(
    "order", ["/请假 张伟 1天", "/计划 给张伟：数学，6月7日考试，每天30分钟", "/暂停 张伟 3天"]
)
async def test_namesakes_are_listed_only_in_private(room, order):
    await room.with_class_plan()
    sent = await room.say(TUTOR, order)
    assert not any("张伟" in each["text"] for each in sent if each["group"])
    assert [each["user"] for each in sent if "2. 张伟" in each["text"]] == [TUTOR]
    assert "张伟" in await room.whisper(TUTOR, "2")
