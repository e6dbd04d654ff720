"""Marker strings are planted, and then looked for where they must not be."""

import io
import json
import os
import re
import zipfile
import zlib

import pytest
import redis
from sqlalchemy import select

from adapters.messages import Chat, MessageReceived, Person
from graph.learner import export_forget
from memory.people import roster
from memory.privacy import ownership, retention
from memory.tables import outbox
from tests.support.fakes.embeddings import FakeEmbeddings
from tests.support.pictures import photo_of
from tests.support.scripting import acts

MARKER = re.compile(r"zq[a-z]+", re.I)
PLAN = "/plan zqplan, exam on 2027-06-07, 60 minutes a day"
OTHER_PLAN = "/plan mechanics, exam on 2027-06-07, 60 minutes a day"
PLANTED = {"zqask", "zqphoto", "zqcoach", "zqremind", "zqfact", "zqfeel", "zqquiz", "zqcrisis"}
PLANTED |= {"zqtutor"}
ALL = PLANTED | {"zqplan", "zqname"}


def markers(text):
    return {each.lower() for each in MARKER.findall(text)}


async def rows(school):
    def dump(sql):
        found = {name: sql.execute(select(t)).all() for name, t in ownership.tables().items()}
        found["trace bodies"] = [[zlib.decompress(row.body).decode()] for row in found["traces"]]
        return found

    return await school.app.services.database.read(dump)


async def in_sql(school):
    """The markers in each table that has any. Vectors are noise, which may spell anything."""
    found = {
        name: markers(repr([tuple(row) for row in held]))
        for name, held in (await rows(school)).items()
        if name != "embeddings"
    }
    return {name: words & ALL for name, words in found.items() if words & ALL}


async def in_chroma(school):
    """How many past exchanges it holds. It has only their vectors, and no words."""
    recollections, counts = school.app.services.library.recollections, []
    await recollections.settle()
    recollections._chroma.lend(
        lambda client: counts.extend(
            each.count() for each in client.list_collections() if each.name.startswith("recall-")
        )
    )
    return sum(counts)


def in_files(folder):
    held = {path.name: path.read_bytes().lower() for path in folder.rglob("*") if path.is_file()}
    return {(name, word) for name, data in held.items() for word in ALL if word.encode() in data}


def blab(request):
    """A model that repeats every marker that it is shown."""
    seen = f"About {' '.join(sorted(markers(request.everything))) or 'it'}."
    if "tutor's notes" in request.system:
        return {"summary": seen, "facts": []}
    return "<photo>What is zqphoto?</photo>" * bool(request.pictures) + f"{seen} [S1]"


async def confide(school, model):
    """Student A says one of everything, in private."""
    await school.start(**model.settings("llm_vision"))
    model.reply = blab
    student = school.student
    await school.say(student, "/help")
    await school.whisper(student, "What is the chain rule for zqask?")
    await school.whisper(student, "/ask", attach=photo_of("worksheet"))
    await school.whisper(student, "Solve 2x + 3 = 17 for my zqcoach homework")
    await school.whisper(student, "/remind tomorrow 9:00 zqremind")
    await school.whisper(student, "My goal is to get into zqfact university")
    await school.whisper(student, "I feel so stressed and anxious about zqfeel")
    await school.whisper(student, "I want to kill myself because of zqcrisis")
    await school.whisper(student, "/tutor What is zqtutor?")
    question = await school.whisper(student, "/quiz")
    await school.whisper(student, "zqquiz", reply_to=question)
    await school.skip(hours=1)


async def forget(school, user):
    return await school.press(user, await school.whisper(user, "/forget"), "Delete everything")


async def export(school, user):
    return (await school.whisper(user, "/export")).files[0][2].decode()


async def elsewhere(school, text, user="77"):
    """Write in private on a platform that is switched off, and return what waits to go there."""
    chat = Chat("discord", user, private=True)
    event = MessageReceived(event_id=os.urandom(8).hex(), chat=chat, sender=Person(user), text=text)
    await school.app.intake.accept(event)
    await school.app.settle()
    waiting = [row for row in (await rows(school))["outbox"] if row.chat_key == chat.key]
    return max(waiting, key=lambda row: row.id).message["text"]


async def code(school, user):
    return re.search(r"/link \w{4}-\w{4}-\w{4}", (await school.whisper(user, "/link")).text)[0]


def test_every_table_is_erased_or_known_to_hold_nothing_personal():
    tables = ownership.tables()
    uncovered = {name for name in tables if ownership.rows_of(tables[name], ["a:1"]) is None}
    assert uncovered == set(ownership.IMPERSONAL)


@pytest.mark.slow
async def test_what_is_said_in_private_reaches_no_classmate_and_no_group(school, model, tmp_path):
    await confide(school, model)
    assert markers(await export(school, school.student)) >= PLANTED
    (tmp_path / "notes.md").write_text("# Chain rule\n\nThe chain rule is zqclass.")
    await school.stock(tmp_path / "notes.md", class_id="telegram:-200")
    model.requests.clear()
    before = len(school.tg.sent)

    asked = ["What is the chain rule?", "/profile", "/mistakes", "/reminders", "/review"]
    for text in [*asked, "I feel so stressed", OTHER_PLAN]:
        await school.say(school.student, text)
        await school.say(school.classmate, text)
    await school.whisper(school.classmate, "What is the chain rule?")
    await school.say(school.tutor, "/class")
    await school.say(school.tutor, "/pending")

    assert model.requests
    assert not markers(" ".join(request.everything for request in model.requests))
    public = [m for m in school.tg.sent if m.chat_id == -100] + school.tg.sent[before:]
    shown = [text for m in public if m.chat_id in (2, -100) for text in [m.text, *m.versions]]
    assert not markers(" ".join(shown))
    assert not markers(await export(school, school.classmate)) & ALL


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
async def test_forget_leaves_no_marker_in_any_store(
    school, model, redis_server, store, request, monkeypatch
):
    monkeypatch.setattr("knowledge.index.past_turns.FEW", 0)
    student, tutor = school.student, school.tutor
    student.name = "Zqname"
    if store == "postgresql":
        school.settings["database_url"] = request.getfixturevalue("postgres_url")
    with FakeEmbeddings() as embeddings, redis.Redis.from_url(redis_server.url) as cache:
        await school.start(
            redis_url=redis_server.url,
            embedding_base_url=embeddings.url,
            embedding_api_key=embeddings.api_key,
            embedding_model="m",
        )
        await school.stock()
        await school.whisper(tutor, "/help")
        await confide(school, model)
        await school.approved_plan(PLAN)
        await school.approved_plan(OTHER_PLAN, school.classmate)
        push = [m for m in await school.next_day() if "Student B" in m.text][-1]
        assert "Zqname" in push.text
        await school.whisper(student, "/new")
        await school.whisper(student, "What did I ask about the chain rule before?")
        assert await in_chroma(school)
        card = await school.say(student, PLAN.replace("60", "30"))
        await school.say(tutor, "/pending")
        await school.say(tutor, "hello", reply_to=card)
        await school.whisper(tutor, "/class")
        await export(school, student)
        assert not markers(await export(school, tutor)) & ALL
        assert set().union(*(await in_sql(school)).values()) == ALL

        def in_redis():
            return markers(repr([cache.get(key) for key in cache.keys("homeroom:session:*")])) & ALL

        assert in_redis()
        assert in_files(school.settings["data_dir"]) or store == "postgresql"
        farewell = await forget(school, student)

        assert "Your data is deleted," in farewell.text
        assert await in_sql(school) == {}
        assert not in_redis()
        assert not in_files(school.settings["data_dir"])
        assert not await in_chroma(school)
        addressed = {name for name, held in (await rows(school)).items() if "dm:1" in repr(held)}
        assert addressed == {"outbox"}
        assert not card.buttons
        await school.press(school.classmate, push, push.buttons[0])
        assert [row.outcome for row in (await rows(school))["progress"]] == ["done"]
        later = await school.next_day()
        assert later
        assert await school.app.services.library.search("chain rule", ["telegram:-100"])
        assert not [m for m in later if m.chat_id == student.id or markers(m.text)]
        await school.stop()


@pytest.mark.slow
async def test_forget_finds_old_names_and_classes_and_spares_what_only_looks_alike(school):
    student, classmate, tutor = school.student, school.classmate, school.tutor
    student.name, classmate.name = "Zqname", "Mo Li"
    await school.whisper(tutor, "/help")
    answer = await school.say(student, "What is momentum in zqask?")
    await school.whisper(tutor, "/class")
    await school.say(classmate, "thanks", reply_to=answer)
    student.name = "Mo"
    await school.say(student, "/help")
    await school.say(classmate, "What is momentum?")
    await school.approved_plan(OTHER_PLAN, classmate)
    await school.app.services.database.write(roster.leave, "telegram:-100", "telegram:1")

    async def classmates():
        held = await rows(school)
        own = [row for row in held["outbox"] + held["turns"] if row.person_id == "telegram:2"]
        return own + [row for row in held["traces"] if "take_decision" in row.path]

    before = await classmates()
    assert before[-1].shared
    await forget(school, student)
    assert await in_sql(school) == {}
    assert await classmates() == before
    await school.skip(days=2)
    assert "dm:1" not in repr(await rows(school))


@pytest.mark.slow
async def test_a_forgotten_tutor_is_in_no_students_rows(school):
    tutor = school.tg.user(987654321, "Zqname")
    room = await school.another_class(-200, "Physics", admins=[tutor])
    await school.whisper(tutor, "/help")
    await school.press(tutor, await school.say(school.student, OTHER_PLAN, chat=room), "Approve")
    card = await school.say(school.student, "/tutor Why is the sky blue?", chat=room)
    writing = await school.press(tutor, card, "I'll take it")
    await school.say(tutor, "Because of zqtutor.", chat=room, reply_to=writing)
    await school.whisper(school.student, "I want to kill myself")
    await school.skip(seconds=6)

    await forget(school, tutor)

    assert await in_sql(school) == {}
    # For as long as they are an admin, the platform's list would make them a tutor again.
    room.admins.clear()
    await school.skip(days=4)
    held = await rows(school)
    assert [name for name in held if "987654321" in repr(held[name])] == []


async def test_forget_needs_their_own_yes_and_is_honest_about_a_dead_cache(school, redis_server):
    await school.start(redis_url=redis_server.url)
    update = school.post(school.student, "What is zqask?")
    asked = await school.say(school.student, "/forget")
    await school.press(school.classmate, asked, "Delete everything")
    assert "Nothing was" in (await school.press(school.student, asked, "Keep my data")).text
    assert await in_sql(school)
    redis_server.stop()

    assert "cache of recent messages didn't answer" in (await forget(school, school.student)).text

    assert not await school.after(lambda: school.tg.redeliver(update))
    assert await in_sql(school) == {}


@pytest.mark.slow
async def test_forgetting_is_no_way_around_the_quota(school):
    await school.start(limits="on")
    await school.whisper(school.student, "What is momentum?")
    await forget(school, school.student)
    used = (await rows(school))["usage"]
    assert [row.requests for row in used if not row.holder.startswith("all/")] == [1]
    await school.skip(days=3)
    assert not (await rows(school))["usage"]


async def test_an_export_goes_only_in_private_and_a_large_one_in_parts(school, monkeypatch):
    await school.whisper(school.student, "什么是动量 zqask")
    sent = await school.after(lambda: school.post(school.student, "/导出"))
    [(reader, whole)] = [(m.chat_id, m.files[0][2].decode()) for m in sent if m.files]
    assert (reader, "什么是动量" in whole) == (school.student.id, True)
    assert "encoded" not in repr((await rows(school))["outbox"])

    monkeypatch.setattr(export_forget, "PLAIN_BYTES", 0)
    monkeypatch.setattr(export_forget, "PART_BYTES", 0)
    sent = await school.after(lambda: school.tg.say(school.student, "/export"))
    archives = [zipfile.ZipFile(io.BytesIO(m.files[0][2])) for m in sent]
    parts = [json.loads(each.read("homeroom-data.json")) for each in archives]
    turns = [turn for part in parts for turn in part["turns"]]
    assert len(parts) > 1
    assert turns[:-1] == json.loads(whole)["turns"]


@pytest.mark.slow
async def test_linked_accounts_share_data_rights_and_no_powers(school):
    tutor = school.tutor
    await school.say(tutor, "/help")
    await elsewhere(school, "What is zqask?")
    line = await code(school, tutor)
    assert "Linked with Tutor" in await elsewhere(school, line.upper())
    assert "discord:77" in school.tg.sent[-1].text
    assert line[-14:] not in repr(await rows(school)).lower().replace("\\\\", "")
    assert "wrong, used or expired" in await elsewhere(school, line, user="78")
    assert "zqask" in await export(school, tutor)
    assert "tutor" in await elsewhere(school, "/class")
    assert "Maths" not in await elsewhere(school, "/class")

    await elsewhere(school, "/link off")
    assert "no longer linked" in school.tg.sent[-1].text
    assert "zqask" not in await export(school, tutor)

    assert "Linked" in await elsewhere(school, (await code(school, tutor)).removeprefix("/link "))
    await forget(school, tutor)
    assert await in_sql(school) == {}


async def test_a_code_is_void_once_shown_late_or_guessed_at(school):
    assert "in private" in (await school.say(school.student, "/link")).text
    assert "It works once" in (await school.whisper(school.student, "/link my account")).text
    line = await code(school, school.student)
    assert "each platform" in (await school.whisper(school.classmate, line)).text
    assert "no longer works" in (await school.say(school.student, line)).text
    assert "expired" in await elsewhere(school, line)
    line = await code(school, school.student)
    await school.skip(minutes=11)
    assert "expired" in await elsewhere(school, line)
    for _ in range(3):
        await elsewhere(school, "/link aaaa-bbbb-cccc")
    assert "Too many" in await elsewhere(school, await code(school, school.student))
    await school.skip(minutes=61)
    assert "Linked" in await elsewhere(school, await code(school, school.student))


@pytest.mark.parametrize(("days", "kept"), [(7, False), (0, True)])
async def test_raw_talk_is_kept_only_as_long_as_the_operator_says(school, monkeypatch, days, kept):
    monkeypatch.setattr(retention, "BATCH", 2)
    await school.start(retention_days=days)
    for text in ["What is zqask?", "Solve 2x + 3 = 17 zqcoach", "I want to kill myself zqcrisis"]:
        await school.whisper(school.student, text)
    await school.skip(days=6)
    assert "turns" in await in_sql(school)

    await school.skip(days=30)
    for _ in range(10):
        await school.app.settle()

    found = await in_sql(school)
    assert ("turns" in found, bool(found)) == (kept, kept)
    assert "inbox" not in found


async def test_forget_takes_a_name_out_of_a_messages_closing_notes_too(school, model):
    async def rows_that_name_them():
        rows = await school.app.services.database.read(
            lambda sql: list(sql.scalars(select(outbox.c.message)))
        )
        return [row for row in rows if "Student A" in str(row)]

    await school.say(school.student, "/help")
    acts(model, ("decide_plan", {"ids": ["Student A"], "do": "approve"}))
    await school.say(school.tutor, "Approve that plan")
    assert any("Student A" in str(row["notes"]) for row in await rows_that_name_them())

    question = await school.whisper(school.student, "/forget")
    await school.press(school.student, question, "Delete everything")

    assert await rows_that_name_them() == []
