import pytest

from bot.pipeline import member_lists
from bot.platforms import platforms
from bot.settings import Settings
from graph.groups import admission
from memory.people import enrolment, roles, roster, students
from schedules.study_plans import plan_store
from tests.scenarios.roster.conftest import CLASS, LI, PARENT, PUPILS, TUTOR, WANG
from tests.support.fakes.onebot import BOT
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import GROUP
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.serving import served

DAY = 24 * 3600


async def plans_of(room, user):
    return await room.database.read(plan_store.live, f"qq:{user}")


@pytest.mark.slow
async def test_students_who_have_never_written_count_and_parents_and_bots_do_not(room):
    sent = await room.say(TUTOR, "/班级")

    assert any("学生 45 人" in each["text"] for each in sent if not each["group"])
    assert room.readings == 1


@pytest.mark.slow
async def test_a_parent_is_not_enrolled_by_writing_or_by_joining(room):
    await room.with_class_plan()
    [*_, reply] = await room.say(PARENT, "张伟这周学得怎么样")
    await room.after(room.qq.join(GROUP, 50001, "李华爸爸"))
    await room.after(room.qq.join(GROUP, 50002, "花开富贵"))
    await room.after(room.qq.join(GROUP, 50003, "新同学"))
    await room.after(room.qq.set_card(GROUP, 50002, "赵敏家长"))

    assert "数学" not in reply["text"]
    assert len(await room.students()) == 46
    have = [bool(await plans_of(room, user)) for user in (WANG, 50003, PARENT, 50001, 50002)]
    assert have == [True, True, False, False, False]


@pytest.mark.slow
async def test_a_student_cannot_leave_the_class_by_a_parents_card(room):
    await room.with_list(("王小明", "23"))
    await room.after(room.qq.set_card(GROUP, WANG, "王小明妈妈"))

    assert list(await room.database.read(roles.observers, CLASS)) == [f"qq:{PARENT}"]


@pytest.mark.slow
async def test_changes_that_no_event_told_of_are_found_daily_and_one_short_list_drops_nobody(room):
    await room.with_class_plan()
    group, readings = room.qq.groups[GROUP], room.readings
    del group[WANG], group[LI]
    group[50001], room.qq.names[50001] = "member", "新同学"

    await room.later(DAY / 2)
    assert room.readings == readings
    await room.later(DAY / 2)
    assert await plans_of(room, 50001) and await plans_of(room, WANG)
    group[LI] = "member"
    await room.later(member_lists.ABSENT_SECONDS)
    await room.later(member_lists.ABSENT_SECONDS)

    assert await plans_of(room, LI) and not await plans_of(room, WANG)
    assert (len(await room.students()), room.readings) == (45, readings + 2)


@pytest.mark.slow
async def test_a_guest_group_is_listed_only_once_it_is_admitted(room):
    await room.say(TUTOR, "/帮助")
    room.qq.groups[7] = dict.fromkeys([BOT, *PUPILS], "member") | {TUTOR: "owner"}
    await room.say(TUTOR, "/帮助", group=7)
    assert await room.database.read(enrolment.ids, "qq:7") == {f"qq:{TUTOR}"}

    await room.database.write(admission.admit, "qq:7", (), room.clock.now())
    await room.say(TUTOR, "/帮助", group=7)

    assert len(await room.database.read(students.of_class, "qq:7", ())) == 45


@pytest.mark.slow
async def test_a_group_that_is_too_large_for_a_class_is_not_enrolled(room, monkeypatch):
    monkeypatch.setattr(member_lists, "MAX_MEMBERS", 46)
    await room.say(TUTOR, "/帮助")

    assert await room.students() == []


@pytest.mark.slow
async def test_someone_erased_is_enrolled_again_only_when_they_write_to_the_bot(room):
    await room.with_class_plan()
    await room.whisper(WANG, "/forget")
    await room.whisper(WANG, "确认")
    await room.after(room.qq.say(WANG, GROUP, "大家好"))
    await room.later(DAY)

    assert f"qq:{WANG}" not in await room.database.read(enrolment.ids, CLASS)
    assert not await plans_of(room, WANG)
    await room.say(WANG, "/今天")
    assert await plans_of(room, WANG)


async def test_on_telegram_a_member_is_known_from_their_first_word_in_the_group(school):
    await school.say(school.tutor, "/help")
    await school.after(lambda: school.tg.say(school.student, "morning all", chat=school.group))

    found = await school.app.services.database.read(students.of_class, "telegram:-100", ())
    assert [each.name for each in found] == ["Student A"]


@pytest.mark.slow
@pytest.mark.parametrize("allowed", [True, False])
@pytest.mark.parametrize("platform", ["discord", "qqbot"])
async def test_a_platform_that_may_forbid_the_list_is_served_either_way(
    tmp_path, platform, allowed
):
    async with DiscordStage() if platform == "discord" else QQBotStage() as stage:
        [adapter] = platforms(Settings(data_dir=tmp_path, **stage.settings))
        server = stage.server
        server.members_intent = server.member_list = allowed
        async with served(tmp_path, stage, adapter) as app:
            await stage.say("tutor", "/help")
            await stage.wait_for("/plan")
            [group] = await app.services.database.read(roster.real_classes)
            found = await app.services.database.read(students.of_class, group.id, ())

    assert group.options.get("listed", False) == allowed
    names = {each.name for each in found}
    assert bool(names & {"Student B", "Classmate"}) == allowed
    assert not names & {"Tutor", "Homeroom"}
