"""A message that is taken back before its answer has gone out."""

import asyncio

import pytest

from adapters.messages import AdminChanged, Chat, MessageRecalled, MessageReceived, Person
from memory import tables
from memory.people import roster
from tests.support.waiting import settled, until

GROUP = Chat("telegram", "-100")
OPENING = "Quokkas are small marsupials. " * 8


async def recall(school, post):
    """Telegram reports no recalls, so this hands over what another platform's adapter would."""
    message_id = str(post["message"]["message_id"])
    await school.app.intake.accept(
        MessageRecalled(
            event_id=f"{message_id}:gone", chat=GROUP, sender=Person("1"), message_id=message_id
        )
    )


async def is_stored(school, words):
    def search(sql):
        everything = tables.metadata.sorted_tables
        return any(words in str(row) for each in everything for row in sql.execute(each.select()))

    return await school.app.services.database.read(search)


async def test_a_question_being_answered_is_dropped_with_its_draft(school, model, monkeypatch):
    monkeypatch.setattr("graph.context.replies.DRAFT_SECONDS", 0)

    async def endless():
        yield OPENING
        await asyncio.Event().wait()

    model.reply = lambda request: endless() if "zebu" in request.last else "A push or a pull."
    question = school.post(school.student, "What is a zebu?")
    school.post(school.student, "What is force?")
    await school.tg.wait_for("Quokkas")
    await recall(school, question)
    await settled(school)

    withdrawn, answer = school.tg.sent
    assert withdrawn.text == "This question was taken back."
    assert "push or a pull" in answer.text
    assert not await is_stored(school, "zebu")
    assert not await is_stored(school, "Quokkas")


async def test_a_queued_question_is_dropped_and_the_running_one_goes_on(school, model):
    release = asyncio.Event()

    async def held(_):
        await release.wait()
        return "A push or a pull."

    model.reply = held
    school.post(school.student, "What is force?")
    question = school.post(school.student, "What is a zebu?")
    await school.tg.confirmed()
    await recall(school, question)

    assert len(await school.after(release.set)) == len(model.answered) == 1
    assert not await is_stored(school, "zebu")


@pytest.mark.parametrize("store", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
async def test_an_unsent_answer_is_dropped_but_not_news_of_a_change(school, model, store, request):
    if store == "postgresql":
        await school.start(database_url=request.getfixturevalue("postgres_url"))
    model.reply, school.app.delivery.may_send = OPENING, lambda: False
    posts = [school.post(school.student, t) for t in ("What is a zebu?", "/remind in 2 hours run")]
    await school.tg.confirmed()
    await school.app.dispatcher.tasks.idle()
    await until(lambda: school.app.delivery._failures)
    for post in posts:
        await recall(school, post)
    school.app.delivery.may_send = lambda: True
    await settled(school)

    [confirmation] = school.tg.sent
    assert "run" in confirmation.text
    assert not await is_stored(school, "zebu")


async def test_a_recall_that_passes_its_message_still_counts_unless_it_was_a_crisis(school):
    await school.whisper(school.tutor, "/help")
    await school.say(school.student, "/new")
    before = len(school.tg.sent)
    for number, text in enumerate(["What is momentum?", "I want to kill myself"]):
        await recall(school, {"message": {"message_id": number}})
        fields = {"chat": GROUP, "sender": Person("1", "Student A"), "message_id": str(number)}
        await school.app.intake.accept(MessageReceived(event_id=f"m{number}", text=text, **fields))
        await recall(school, {"message": {"message_id": number}})
    await school.app.settle()

    told = {message.chat_id: message.text for message in school.tg.sent[before:]}
    assert len(school.tg.sent) == before + 2
    assert "12356" in told[school.group.id]
    assert "kill myself" in told[school.tutor.id]


async def test_a_change_of_admin_takes_effect_with_no_turn(school):
    await school.say(school.student, "/new")
    promoted = AdminChanged(event_id="admin", chat=GROUP, sender=Person("1", "A", admin=True))
    await school.app.intake.accept(promoted)

    profile = await school.app.services.database.read(roster.profile, "telegram:1")
    assert GROUP.key in profile.admin_of
    assert not await is_stored(school, promoted.key)
