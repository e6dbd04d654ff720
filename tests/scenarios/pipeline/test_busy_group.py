"""Many people ask at once: everyone sees work being done, and help lines go first."""

import asyncio

import pytest

from adapters.base import Pace
from adapters.messages import Chat
from bot.pipeline.rate_limit import RateLimiter
from schedules.app_clock import Clock
from tests.support.waiting import settled, until

FACT = "Momentum is mass times velocity."
CRISIS, HELP_LINE = "I want to kill myself", "12356"


@pytest.fixture
def release(model):
    """The model answers once this is set."""
    released = asyncio.Event()

    async def held(_):
        await released.wait()
        return FACT

    model.reply = held
    return released


def crowd_asks(school, count):
    students = [school.tg.user(100 + n, f"Student {n}") for n in range(count)]
    posts = [school.post(each, f"What is momentum, number {each.id}?") for each in students]
    return {post["message"]["message_id"] for post in posts}


def saying(school, words):
    return [message for message in school.tg.sent if words in message.text]


def typing(school):
    return sum(method == "sendChatAction" for method, _ in school.tg.calls)


@pytest.mark.slow
async def test_with_no_typing_or_reactions_a_later_asker_gets_a_notice_too(school, release):
    await school.start(llm_timeout=600)
    school.app.adapters["telegram"].types_in_groups, school.group.reactions = False, []
    for count, student in enumerate((school.student, school.classmate), 1):
        school.post(student, "What is momentum?")
        await school.tg.confirmed()
        assert await until(lambda count=count: len(school.tg.sent) == count, school.clock) < 30
    release.set()
    await settled(school, 2)
    assert len(saying(school, FACT)) == 2


@pytest.mark.slow
async def test_a_crowd_gets_reactions_one_notice_and_its_answers(school, release):
    await school.start(limits="on", llm_timeout=600)
    tg, asked = school.tg, crowd_asks(school, 20)
    await tg.confirmed()
    assert await until(lambda: set(tg.reactions) == asked, school.clock) < 30
    await until(lambda: tg.sent, school.clock)
    end = school.clock.monotonic() + 60
    await until(lambda: school.clock.monotonic() > end, school.clock, 4)
    [notice] = tg.sent
    assert "Several people" in notice.text

    release.set()
    await school.app.dispatcher.tasks.idle()
    await until(lambda: len(saying(school, FACT)) == 17, school.clock, 0.05)
    # The last three wait for the group's rate, and still show that they are not forgotten.
    await until(lambda: len(tg.reactions) == 3, school.clock, 0.05)
    school.post(school.student, CRISIS)
    await tg.confirmed()
    await school.app.dispatcher.tasks.idle()
    assert await until(lambda: saying(school, HELP_LINE), school.clock, 0.1) <= 5
    assert len(saying(school, FACT)) == 17

    await settled(school, 2)
    assert {message.reply_to for message in saying(school, FACT)} == asked
    await until(lambda: not tg.reactions, school.clock)
    assert saying(school, "working on it") == [notice]


@pytest.mark.parametrize("people", [1, 3])
async def test_a_notice_whose_answers_are_ready_is_dropped(school, release, people):
    await school.start(llm_timeout=600)
    refused = asyncio.Event()
    school.app.delivery.may_send = lambda: refused.set() or False
    crowd_asks(school, people)
    await school.tg.confirmed()
    await until(refused.is_set, school.clock, 2)

    release.set()
    await school.app.dispatcher.tasks.idle()
    school.app.delivery.may_send = lambda: True
    await settled(school)

    assert len(saying(school, FACT)) == len(school.tg.sent) == people


async def test_a_busy_group_has_no_drafts_but_a_private_chat_does(school, model, monkeypatch):
    monkeypatch.setattr("graph.context.replies.DRAFT_SECONDS", 0)
    begin, finish, drafted = asyncio.Event(), asyncio.Event(), []

    async def write(_):
        drafted.append(None)
        await begin.wait()
        yield f"{FACT} " * 8
        await finish.wait()
        yield "The end."

    model.reply = write
    crowd_asks(school, 3)
    school.tg.say(school.student, "What is momentum?")
    await until(lambda: len(drafted) == 4)
    begin.set()
    await school.tg.wait_for(FACT, chat=school.student)
    await school.app.delivery.tasks.idle()
    await school.after(finish.set)

    versions = sorted((each.chat_id, len(each.versions) > 1) for each in school.tg.sent)
    assert versions == [(school.group.id, False)] * 3 + [(school.student.id, True)]


async def test_typing_ends_when_waiting_questions_are_stopped(school, release):
    for text in ("What is momentum?", "And force?"):
        school.tg.say(school.student, text)
    await until(lambda: typing(school), school.clock)
    await school.whisper(school.student, "/stop")
    await until(lambda: not school.app.dispatcher._signs._rooms, school.clock)

    assert [message.text for message in school.tg.sent] == ["Stopped."]


async def test_help_lines_pass_a_full_queue_and_the_students_own_turns(school, model, release):
    await school.start(turns_at_once=1, llm_timeout=600)
    await school.whisper(school.tutor, "/help")
    await school.say(school.student, "/new")
    school.tg.say(school.student, "What is momentum, first?")
    await model.asked("first")
    school.tg.say(school.student, "What is momentum, second?")
    crowd_asks(school, 2)
    school.tg.stalled["arm.png"] = asyncio.Event()
    school.tg.say(school.student, CRISIS, attach=("photo", "arm.png", b"png"))

    await school.tg.wait_for(HELP_LINE, chat=school.student)
    await school.tg.wait_for(CRISIS, chat=school.tutor)
    assert not saying(school, FACT)

    await school.after(release.set)
    assert sum(each.chat_id == school.student.id for each in saying(school, FACT)) == 2
    own = [each.last for each in model.answered if "number" not in each.last]
    assert "first" in own[-2] and "second" in own[-1]


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
async def test_help_lines_are_tried_while_their_chat_is_told_to_wait(school):
    school.tg.fail_next("sendMessage", 429, "Too Many Requests", retry_after=300)
    school.tg.say(school.student, "/new")
    await until(lambda: school.app.delivery._failures)
    school.tg.say(school.student, CRISIS)

    assert await school.tg.wait_for(HELP_LINE) is school.tg.sent[0]
    await school.tg.wait_for("afresh")


async def test_an_urgent_message_has_the_next_place_in_the_overall_rate():
    clock, order = Clock(), []
    pacer = RateLimiter(Pace(overall=((1, 10),)), clock)

    async def send(name):
        await pacer.take(Chat("test", name), urgent=name == "urgent")
        order.append(name)

    sends = [asyncio.create_task(send(name)) for name in ("a", "b", "c", "urgent")]
    await until(lambda: all(each.done() for each in sends), clock, 10)

    assert order == ["a", "urgent", "b", "c"]


@pytest.mark.parametrize("rate", [(5, 5), (20, 60), (30, 60)])
async def test_however_full_a_chats_rate_is_an_urgent_message_waits_two_seconds_at_most(rate):
    chat, (count, seconds) = Chat("test", "1"), rate
    for moment in range(2 * seconds):
        clock, replies = Clock(), 0
        pacer = RateLimiter(Pace(group=(rate,)), clock)
        for _ in range(moment + 1):
            clock.advance(1)
            replies += sum(pacer.take_at_once(chat, "reply") for _ in range(count))
        clock.advance(2)
        assert pacer.take_at_once(chat, "urgent")
    assert replies >= 2 * count * 0.85
