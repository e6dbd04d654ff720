"""A student hands in text, photos and files, and is told what is held."""

import pytest

from graph.context.quotas import Quotas
from graph.homework.handing_in import holding
from memory.messaging.uploads import Upload
from memory.people import linked_accounts, roster, usage
from memory.tables import assignments, members
from schedules.assignments import file_store
from schedules.assignments.marks import Change
from tests.scenarios.roster.conftest import CLASS as QQ_CLASS
from tests.scenarios.roster.conftest import LI, WANG, room  # noqa: F401
from tests.support.homework import CLASS, STUDENT, assign, give_back, held, page
from tests.support.platforms.onebot import GROUP
from tests.support.scripting import acts, look, run
from tests.support.setting_work import set_work, stored

pytestmark = pytest.mark.usefixtures("ocr")
ESSAY = "Why did Rome fall? Its armies could not help the provinces. " * 5 + "So it ended."


@pytest.fixture
async def work(school):
    for user in (school.student, school.classmate, school.tutor):
        await school.say(user, "/help")
    return await assign(school.app, instructions="Show your working.")


async def send(school, text="", **more):
    return await school.whisper(school.student, text, **more)


async def test_the_command_with_work_is_enough_and_a_second_go_replaces_it(school, work):
    receipt = await send(school, "/homework x = 4")
    assert "Handed in: Page 45" in receipt.text
    assert "x = 4" in receipt.text

    again = await send(school, "/作业 x = 5")
    assert "已被替换" in again.text
    assert (await held(school.app, work))[0].text == "x = 5"

    await school.press(school.student, again, "新旧都留")
    assert (await held(school.app, work))[0].text == "x = 4\nx = 5"


async def test_pages_in_a_row_add_up_and_later_ones_replace_them(school, work):
    await send(school, attach=page(1))
    await send(school, attach=page(2))
    assert "2 张照片" in (await send(school, "交作业")).text
    assert "3 张照片" in (added := await send(school, attach=page(3))).text
    assert "已补充" in added.text
    assert (await held(school.app, work))[1] == [b"page 1", b"page 2", b"page 3"]

    await school.skip(minutes=30)
    await send(school, attach=page(4))
    assert len((await held(school.app, work))[1]) == 3
    await send(school, "/new")
    replaced = await send(school, "here's my homework", attach=page(5))
    assert "replaces your earlier work" in replaced.text
    assert (await held(school.app, work))[1] == [b"page 5"]

    await school.press(school.student, replaced, "Take this back")
    assert (await held(school.app, work))[1] == [b"page 1", b"page 2", b"page 3"]


async def test_a_photo_that_asks_for_help_is_no_page(school, work):
    await send(school, "/homework", attach=page(1))
    await send(school, "这题怎么做", attach=page(2))
    await send(school, attach=page(3))
    await send(school, "/homework when is it due?")
    await send(school, "我还没交作业")
    assert "已提交" in (await send(school, "今天有什么作业？")).text

    hand_in, files = await held(school.app, work)
    assert (hand_in.text, files) == ("", [b"page 1"])


async def test_with_several_open_it_asks_and_keeps_the_work_over_a_restart(school, work):
    essay = await assign(school.app, "Rome", hours=30)
    await send(school, "/homework", attach=page(1))
    which = await send(school, attach=page(2))
    assert "2 photos" in which.text
    await school.start()
    await school.skip(hours=2)

    assert "Handed in: Rome" in (await school.press(school.student, which, "Rome · 03-02")).text
    assert (await held(school.app, essay))[1] == [b"page 1", b"page 2"]
    assert (await held(school.app, work))[0] is None
    assert "Page 45" in (await send(school, "/homework page 45", attach=page(3))).text
    assert "Which assignment" in (await send(school, "/homework", attach=page(4))).text


async def test_work_that_waits_for_a_choice_is_on_time_and_is_never_dropped(school, work):
    soon = await assign(school.app, "Rome", hours=1)
    await send(school, f"/homework {ESSAY.replace('Rome', 'it')}")

    [told] = [each for each in await school.skip(hours=7) if "Handed in" in each.text]
    assert "nearest deadline" in told.text
    assert not (await held(school.app, soon))[0].is_late(soon)


async def test_late_work_is_taken_and_a_late_addition_can_be_taken_back(school, work):
    await send(school, "/homework", attach=page(1))
    await school.skip(hours=12)
    assert "marked late" in (await school.whisper(school.classmate, "/homework x = 4")).text

    added = await send(school, "/homework", attach=page(2))
    assert "now counts as late" in added.text
    hand_in, files = await held(school.app, work)
    assert (hand_in.is_late(work), len(files)) == (True, 2)

    await school.press(school.student, added, "Take this back")
    hand_in, files = await held(school.app, work)
    assert (hand_in.is_late(work), files) == (False, [b"page 1"])


async def test_lateness_goes_by_when_the_first_page_arrived(school, work, monkeypatch):
    await school.skip(hours=10, minutes=58)
    held_before = holding.held

    async def slowly(*args):
        school.clock.advance(180)
        return await held_before(*args)

    monkeypatch.setattr(holding, "held", slowly)
    await send(school, "/homework", attach=page(1))
    assert "late" not in (await send(school, attach=page(2))).text
    hand_in, files = await held(school.app, work)
    assert (hand_in.is_late(work), len(files)) == (False, 2)


async def test_returned_or_closed_work_is_not_replaced(school, work):
    await send(school, "/homework x = 4")
    await give_back(school.app, work, Change(score=7, out_of=10, comment="Neat."))
    assert "marked and returned" in (await send(school, "/homework x = 5")).text
    assert (await held(school.app, work))[0].text == "x = 4"

    listed = await send(school, "/homework")
    assert "7/10" in listed.text
    assert "Neat." in (await school.press(school.student, listed, listed.buttons[0])).text
    in_group = await school.say(school.student, "/homework")
    assert in_group.text == (await school.say(school.classmate, "/homework")).text

    closing = assignments.update().values(status="closed")
    await school.app.services.database.write(lambda sql: sql.execute(closing))
    assert "is closed" in (await school.whisper(school.classmate, "/homework x = 4")).text


async def test_work_that_names_a_closed_assignment_is_kept_for_an_open_one(school, work):
    await assign(school.app, "数学作业", hours=-90, status="closed")
    which = await send(school, "交数学作业", attach=page(1))
    assert "已停止收取" in which.text

    await school.press(school.student, which, which.buttons[0])
    assert (await held(school.app, work))[1] == [b"page 1"]


async def test_the_announcement_takes_a_reply_or_a_press(school, work):
    school.classmate.started = True
    [news] = await set_work(school, "/homework essay on Rome, due tomorrow 9pm")
    essay = (await stored(school))[-1]
    await school.after(lambda: school.post(school.student, "OK", reply_to=news))
    await school.after(lambda: school.post(school.student, "", reply_to=news, attach=page(1)))
    await school.press(school.classmate, news, "Hand in")
    await school.whisper(school.classmate, "Rome fell slowly.")

    hand_in, files = await held(school.app, essay)
    assert (hand_in.text, files) == ("", [b"page 1"])
    assert (await held(school.app, essay, "telegram:2"))[0].text == "Rome fell slowly."


async def test_on_qq_pages_come_one_at_a_time_and_the_group_hears_nothing(room):  # noqa: F811
    await room.say(WANG, "/帮助")
    qq, work = room.qq, await assign(room.app, "练习册第45页", class_id=QQ_CLASS)
    before = len(qq.sent)
    await room.after(qq.say(WANG, GROUP, qq.upload(*page(1)), "王小明 交作业"))
    await room.after(qq.say(WANG, GROUP, qq.upload(*page(2))))
    await room.after(qq.say(LI, GROUP, qq.upload(*page(3)), "别忘了 交作业"))
    await room.after(qq.say(LI, None, qq.upload(*page(4))))
    await room.whisper(LI, "老师，我来交作业啦")
    await room.after(qq.say(LI, None, qq.upload(*page(5))))
    await room.whisper(LI, "只留新的")

    assert (await held(room.app, work, f"qq:{WANG}"))[1] == [b"page 1", b"page 2"]
    assert (await held(room.app, work, f"qq:{LI}"))[1] == [b"page 5"]
    assert [each["text"] for each in qq.sent[before:] if each["group"]] == []


async def test_the_list_leads_to_the_sheet_and_to_a_bare_photo(school, work):
    sheet = Upload("sheet", "file", "sheet.pdf", b"the sheet")
    await school.app.services.database.write(file_store.add, sheet, "sheet", 0.0, work.id)
    school.student.started = True
    listed = await school.say(school.student, "/homework")
    asked = await school.press(school.student, listed, listed.buttons[0])
    assert asked.chat_id == school.student.id
    assert "Show your working." in asked.text

    await school.press(school.student, asked, "Send me the sheet")
    assert [file[1:] for file in school.tg.sent[-2].files] == [("sheet.pdf", b"the sheet")]
    await send(school, attach=page(1))
    assert (await held(school.app, work))[1] == [b"page 1"]


@pytest.mark.parametrize("caption", ["@Tutor_Bot 数学作业写完了", "交作业"])
async def test_in_the_group_it_gets_a_reaction_and_a_private_receipt(school, work, caption):
    school.student.started = True

    def post():
        school.tg.say(school.student, caption, school.group, attach=page(1))
        school.tg.say(school.classmate, caption, school.group, attach=page(2))

    [receipt] = await school.after(post)
    assert receipt.chat_id == school.student.id
    assert sum(method == "setMessageReaction" for method, _ in school.tg.calls) == 2
    assert (await held(school.app, work, "telegram:2"))[1] == [b"page 2"]


async def test_only_a_quotation_of_their_own_is_their_work(school, work):
    mine = school.tg.say(school.student, "x = 4", school.group, attach=page(1))["message"]
    await school.after(lambda: school.post(school.classmate, "/homework", reply_to_message=mine))
    assert (await held(school.app, work, "telegram:2"))[0] is None

    await school.after(lambda: school.post(school.student, "/homework", reply_to_message=mine))
    hand_in, files = await held(school.app, work)
    assert (hand_in.text, files) == ("x = 4", [b"page 1"])


async def test_it_needs_no_quota_and_no_model(school, work, model):
    services = school.app.services
    object.__setattr__(services, "quotas", Quotas(requests=1, uploads=1))
    await services.database.write(
        usage.add, [STUDENT], services.quota_day, usage.Usage(requests=1, uploads=1)
    )
    assert "Handed in" not in (await send(school, attach=page(0))).text

    assert "Handed in" in (await send(school, "/homework", attach=page(1))).text
    assert "2 photos" in (await send(school, attach=page(2))).text
    assert "notes.xyz" in (await send(school, attach=("file", "notes.xyz", b"\0"))).text
    assert model.answered == []


async def test_the_model_points_to_the_work_and_never_words_it(school, work, model):
    assert (
        "Homework: Page 45, due 03-01 21:00, not handed in"
        in (await look(school, model, private=True)).system
    )
    assert "handed in" not in (await look(school, model)).system

    acts(model, run("hand_in", "Page 45 | An essay on Rome"), text="A fine essay, full marks.")
    said = await school.after(lambda: school.tg.say(school.student, f"done at last! {ESSAY}"))
    assert (await held(school.app, work))[0].text == f"done at last! {ESSAY}"
    assert not any("full marks" in each.text for each in said)

    await school.whisper(school.classmate, "I'd like to give you my homework")
    assert (await held(school.app, work, "telegram:2"))[0] is None


async def test_through_the_model_nothing_of_a_photo_is_repeated_in_the_group(
    school, work, model, ocr
):
    ocr.text = "Solve 2x + 3 = 11\nx = 7"
    acts(model, run("hand_in"), text="You wrote x = 7.")
    said = await school.after(lambda: school.post(school.student, "finished it", attach=page(1)))

    assert (await held(school.app, work))[1] == [b"page 1"]
    assert [each.text for each in said if each.chat_id == school.group.id] == []


@pytest.mark.parametrize("typed", [True, False])
async def test_danger_in_the_work_reaches_care_and_the_work_is_kept(school, work, ocr, typed):
    school.tutor.started, ocr.text = True, "I want to kill myself"
    text, attach = (f"/homework {ocr.text}", None) if typed else ("/homework", page(1))
    said = await school.after(lambda: school.tg.say(school.student, text, attach=attach))

    assert any(each.chat_id == school.tutor.id and ocr.text in each.text for each in said)
    assert (await held(school.app, work))[0] is not None


async def test_a_linked_account_hands_in_for_the_member(school, work):
    other = school.tg.user(9, "Student A")
    assert "don't know you as one" in (await school.whisper(other, "/homework x = 4")).text

    def link(sql):
        linked_accounts.offer(sql, STUDENT, "code", 0.0)
        linked_accounts.join(sql, "code", [STUDENT, "telegram:9"])

    await school.app.services.database.write(link)
    await school.whisper(other, "/homework", attach=page(1))
    assert (await held(school.app, work))[1] == [b"page 1"]


async def test_observers_tutors_and_those_it_is_not_for_are_told(school, work):
    def observe(sql):
        roster.join(sql, CLASS, "telegram:2", False)
        sql.execute(members.update().filter_by(person_id="telegram:2").values(observer=True))

    await school.app.services.database.write(observe)
    assert "observer" in (await school.whisper(school.classmate, "/homework x = 4")).text
    assert "老师" in (await school.whisper(school.tutor, "交作业")).text
    await assign(school.app, "Extra", only=["telegram:2"])
    assert "Extra" not in (await send(school, "/homework")).text


async def test_each_limit_is_named_and_costs_nothing_that_was_held(school, work, monkeypatch):
    for name, value in {"MAX_PAGES": 2, "MAX_CHARACTERS": 9, "MAX_BYTES": 20}.items():
        monkeypatch.setattr(f"graph.homework.handing_in.taking.{name}", value)
    await send(school, "/homework", attach=page(1))

    assert "200 MB" in (await send(school, attach=("file", "big.txt", b"x" * 20))).text
    assert "limit is 9" in (await send(school, "/homework x = 4 and y = 5")).text
    await send(school, attach=page(2))
    assert "up to 2 photos" in (await send(school, attach=page(3))).text
    assert (await held(school.app, work))[1] == [b"page 1", b"page 2"]


async def test_files_of_returned_work_make_room_for_new_ones(school, work, monkeypatch):
    monkeypatch.setattr(holding, "MAX_BYTES", 15)
    await send(school, "/homework", attach=page(1))
    await send(school, attach=page(2))
    await give_back(school.app, work)
    essay = await assign(school.app, "Rome")
    await send(school, "/homework", attach=page(3))

    assert (await held(school.app, work))[1] == [b"page 2"]
    assert (await held(school.app, essay))[1] == [b"page 3"]


async def test_a_class_that_cannot_be_asked_in_private_is_told_once_in_the_group(school, work):
    [news] = await set_work(school, "/homework Essay, due Friday")
    several = [school.tg.user(number, f"Student {number}") for number in (7, 8, 9)]

    [told] = await school.after(
        lambda: [school.post(u, "/homework", attach=page(1)) for u in several]
    )
    assert "isn't handed in until" in told.text
    assert sum(method == "setMessageReaction" for method, _ in school.tg.calls) == 3
    assert await school.after(lambda: school.post(several[0], "/homework Page 45")) == []
    assert (await held(school.app, work, "telegram:7"))[1] == [b"page 1"]

    for user in (school.student, school.classmate):
        await school.press(user, news, "Hand in")
    assert "some of you" in school.tg.sent[-1].text and school.tg.sent[-2] is told


async def test_a_guest_group_is_told_why_it_has_no_homework(school, work):
    guests = school.tg.group(-300, "Friends", admins=[school.classmate])
    told = await school.say(school.classmate, "/homework page 1, due Friday", chat=guests)
    assert "guest group" in told.text


async def test_one_whose_first_word_is_work_in_the_group_gets_the_privacy_notice(school):
    asked = await school.say(school.tutor, "/homework page 45, due tomorrow 9pm")
    await school.press(school.tutor, asked, "Confirm")
    newcomer = school.tg.user(7, "Student C")
    newcomer.started = True
    [receipt] = await school.after(lambda: school.post(newcomer, "/homework x = 4"))
    assert receipt.chat_id == 7 and "Handed in" in receipt.text and "/privacy" in receipt.text
