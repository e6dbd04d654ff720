"""Nothing that is said in a secret flow reaches a stored trace or the OpenTelemetry exporter.

Each case uses a flow as a person would, and returns the words that must not be found.
"""

import json
import re
import zlib

import pytest
from pydantic_core import to_json

from adapters.messages import Chat, MessageReceived, Person
from graph import registry
from graph.context.log import Log
from graph.traces.otlp import Exporter
from graph.traces.spans import Trace
from memory.messaging import traces
from tests.support import marking
from tests.support.scripting import acts, run

# A turn that has read a file asks before it acts.
FILE = ("document", "note.txt", b"A note about zqfile.")
CODE = r"\w{4}-\w{4}-\w{4}"


class Watch:
    """All that was traced, in the two places that an operator can read."""

    def __init__(self, school):
        self.school = school
        self.exported = []
        self.nodes = set()

    def take(self, record):
        self.exported.append(to_json(record).decode())
        self.nodes |= {step.name for step in record.steps}

    async def found(self, secrets):
        """Each secret that is found, and where. Markdown and JSON both add backslashes."""
        rows = await self.school.app.services.database.read(traces.recent, "", "", 1000)
        stored = [f"{row[:-3]} {zlib.decompress(row.body).decode()}" for row in rows]
        return {
            (place, secret)
            for place, texts in [("stored", stored), ("exported", self.exported)]
            for secret in secrets
            if any(secret.lower() in text.replace("\\", "").lower() for text in texts)
        }


def everywhere(secrets):
    return {(place, secret) for place in ("stored", "exported") for secret in secrets}


@pytest.fixture
async def watch(school, model_server, monkeypatch):
    """The exporter's records stop here, whole, so it has nothing to send to its address."""
    watch, send = Watch(school), Exporter.send
    monkeypatch.setattr(
        Exporter, "send", lambda self, record: watch.take(record) if record else send(self, None)
    )
    await school.start(**model_server.settings(), otlp_url=model_server.url, log_text=True)
    return watch


async def from_another_platform(school, user, text):
    """Returns what the account on Telegram is told of it."""
    chat = Chat("discord", user, private=True)
    event = MessageReceived(event_id=user, chat=chat, sender=Person(user, "Zqother"), text=text)
    await school.app.intake.accept(event)
    await school.app.settle()
    return school.tg.sent[-1]


async def ask(school, model, user, action, text="", *, button=False):
    """Ask in ordinary words, which the model answers with a call."""
    acts(model, run(action, text))
    reply = await school.whisper(user, "Please do it, zqasked", attach=FILE if button else None)
    assert model.answered
    return await school.press(user, reply, "Confirm") if button else reply


def sign_in_secret(school):
    return re.findall(r"code=([\w-]+)", " ".join(each.text for each in school.tg.sent))[-1]


async def link_by_command(school, _model):
    async def new_code(user):
        return re.search(CODE, (await school.whisper(user, "/link")).text)[0]

    student, classmate = school.student, school.classmate
    shown = await new_code(student)
    assert "no longer works" in (await school.say(student, f"/link {shown}")).text
    typed, bare = await new_code(student), await new_code(classmate)
    assert "Linked" in (await from_another_platform(school, "77", f"/link {typed}")).text
    assert "no longer linked" in (await school.whisper(student, "/link off")).text
    assert "Linked" in (await from_another_platform(school, "78", bare)).text
    return [shown, typed, bare, "Zqother"]


async def link_by_model(school, model):
    codes = []
    for button in (False, True):
        reply = await ask(school, model, school.student, "link_accounts", button=button)
        codes.append(re.search(CODE, reply.text)[0])
    return [*codes, "zqasked", "zqfile"]


async def console_by_command(school, _model):
    secrets = []
    for write in (school.say, school.whisper):
        school.tutor.started = True
        await write(school.tutor, "/console")
        secrets.append(sign_in_secret(school))
    assert len(set(secrets)) == 2
    return secrets


async def console_by_model(school, model):
    await school.say(school.tutor, "/help")
    secrets = []
    for button in (False, True):
        await ask(school, model, school.tutor, "console_link", button=button)
        secrets.append(sign_in_secret(school))
    assert len(set(secrets)) == 2
    return [*secrets, "zqasked", "zqfile"]


async def tutors_code(school, _model):
    reply = await school.whisper(school.tg.user(33, "Tutor"), "/tutors code")
    code = re.search(CODE, reply.text)[0]
    assert "now" in (await school.say(school.tutor, f"/tutors {code}")).text
    return [code]


async def profile_by_command(school, _model):
    for text, answer in [
        ("/profile add goal zqadded", "zqadded"),
        ("/profile", "zqadded"),
        ("/profile correct 1 zqcorrected", "zqcorrected"),
        ("/profile remove 1", "Removed from your profile: zqcorrected"),
    ]:
        assert answer in (await school.whisper(school.student, text)).text
    return ["zqadded", "zqcorrected"]


async def profile_by_buttons(school, model):
    async def choose(*labels):
        message = await school.whisper(school.student, "/profile")
        for label in labels:
            message = await school.press(school.student, message, label)
        return message

    for labels, words in [(("Add", "Goal"), "zqadded"), (("Correct", "zqadded"), "zqcorrected")]:
        # The model decides whether typed words answer the open question.
        acts(model, run("answer_prompt", words))
        reply = await school.whisper(school.student, words, reply_to=await choose(*labels))
        assert f"Noted. Goal: {words}" in reply.text
    assert "Removed" in (await choose("Remove", "zqcorrected")).text
    return ["zqadded", "zqcorrected"]


async def profile_by_model(school, model):
    for fact, button in [("zqdirect", False), ("zqconfirmed", True)]:
        reply = await ask(school, model, school.student, "remember", f"goal: {fact}", button=button)
        assert f"Noted. Goal: {fact}" in reply.text
        assert fact in (await ask(school, model, school.student, "show_profile")).text
        reply = await ask(school, model, school.student, "forget_fact", fact, button=button)
        assert f"Removed from your profile: {fact}" in reply.text
    return ["zqdirect", "zqconfirmed", "zqasked", "zqfile"]


async def export_by_command(school, _model):
    assert (await school.whisper(school.student, "/export")).files
    assert "in private" in str(await school.after(lambda: school.post(school.student, "/export")))
    return ["/export", "Here is all that I hold", "sending your data in private"]


async def export_by_model(school, model):
    for button in (False, True):
        assert (await ask(school, model, school.student, "export_data", button=button)).files
    return ["Here is all that I hold", "zqasked", "zqfile"]


async def forget_either_way(school, question):
    """The classmate keeps their data, since erasing takes a person's stored traces with it."""
    for user, label, answer in [
        (school.classmate, "Keep my data", "Nothing was deleted"),
        (school.student, "Delete everything", "Your data is deleted"),
    ]:
        assert answer in (await school.press(user, await question(user), label)).text
    return ["Delete all your data", "Nothing was deleted"]


async def forget_by_command(school, _model):
    return await forget_either_way(school, lambda user: school.whisper(user, "/forget"))


async def forget_by_model(school, model):
    said = await forget_either_way(school, lambda user: ask(school, model, user, "erase_data"))
    return [*said, "zqasked"]


async def replies_to_secret_messages(school, model):
    await school.say(school.tutor, "/help")
    console = await school.whisper(school.tutor, "/console")
    link = await school.whisper(school.student, "/link")
    secrets = [sign_in_secret(school), re.search(CODE, link.text)[0]]
    await school.whisper(school.student, "/profile add goal zqlisted")
    listed = await school.whisper(school.student, "/profile")
    for user, message in [
        (school.tutor, console),
        (school.student, link),
        (school.student, listed),
    ]:
        await school.whisper(user, "What is this for?", reply_to=message)
    assert len(model.requests) == 3
    assert not any(secret in str(model.requests) for secret in secrets)
    return [*secrets, "zqlisted"]


async def link_code_in_a_sentence(school, _model):
    code = re.search(CODE, (await school.whisper(school.student, "/link")).text)[0]
    await school.whisper(school.classmate, f"my code is {code}")
    return [code]


async def calls_that_come_to_nothing(school, model):
    acts(model, run("remember", "goal: zqcancelled"))
    question = await school.whisper(school.student, "Please do it", attach=FILE)
    assert "zqcancelled" in question.text
    await school.press(school.student, question, "Cancel")
    assert "Not done" in (await ask(school, model, school.student, "forget_fact", "zqrefused")).text
    return ["zqcancelled", "zqrefused"]


async def profile_words_with_a_file(school, model):
    await school.whisper(school.student, "/profile add goal")
    acts(model, run("answer_prompt", "zqwords"))
    question = await school.whisper(school.student, "zqwords", attach=FILE)
    assert "zqwords" in (await school.press(school.student, question, "Confirm")).text
    return ["zqwords"]


async def excuses(school, model):
    acts(model, ("check_in", {"status": "excused", "last_day": "2027-03-03"}))
    assert "excused" in (await school.say(school.student, "I have zqmumps")).text
    assert "is over" in (await school.say(school.student, "/back")).text
    acts(model, ("excuse_students", {"names": ["Student A"]}))
    question = await school.say(school.tutor, "Student A has zqmeasles")
    assert "Excused" in (await school.press(school.tutor, question, "Confirm")).text
    return ["zqmumps", "zqmeasles"]


async def a_sheet_of_marks(school, model):
    await school.say(school.tutor, "/help")
    await school.say(school.student, "/help")
    acts(model, run("import_sheet", "marks"))
    file = ("file", "a.csv", b"Name,Zqsubject\nStudent A,77\nZqnobody,88")
    preview = await school.whisper(school.tutor, "Their results", attach=file)
    assert "Zqnobody" in preview.text and "Zqsubject" in preview.text
    assert "Saved" in (await school.press(school.tutor, preview, "Confirm")).text
    return ["Zqnobody", "Zqsubject"]


async def marking_and_results(school, model):
    mark = {"number": "1", "out_of": 5, "score": 3, "unsure": True}
    model.reply = json.dumps({"questions": [mark], "comment": "Zqcomment"})
    test = await marking.set_work(school, "test", title="Short test", rubric=marking.KEY)
    for number in range(50, 55):
        await marking.hand_in(school, test, number, "1.B 2.d 3.4", settles=number == 54)
    essay = await marking.set_work(school, "essay", title="Essay", rubric="Zqrubric")
    await marking.hand_in(school, essay, school.student, "An essay on zqwork.")
    shown = await school.whisper(school.tutor, "/marking")
    for label in ("Check 6 doubtful", "The key is right", "Check 1 doubtful", "Confirm"):
        shown = (await marking.tap(school, shown, label))[school.tutor.id]
    await marking.tap(school, await school.whisper(school.tutor, "/marking"), "Return 5 marked")
    which = await school.whisper(school.tutor, "/results")
    await marking.tap(school, which, which.buttons[0])
    assert any("Zqcomment" in each.text for each in school.tg.sent if each.chat_id == 1)
    return ["Zqcomment", "zqwork", "Zqrubric", "Pupil 5"]


# Each case, and the secret nodes that it runs. This is not read from the registry, or a flow that
# lost its mark would lose its test with it.
CASES = {
    marking_and_results: {
        *("mark_by_code", "mark_by_model", "marking", "take_marking", "take_key", "take_paper"),
        *("send_marks", "work_results", "take_results"),
    },
    a_sheet_of_marks: {"import_sheet", "take_sheet_answer"},
    link_by_command: {"link"},
    link_by_model: {"link"},
    console_by_command: {"console"},
    console_by_model: {"console"},
    tutors_code: {"private_code"},
    profile_by_command: {"profile"},
    profile_by_buttons: {"profile", "take_profile", "take_profile_item", "take_profile_words"},
    profile_by_model: {"profile", "edit_profile"},
    export_by_command: {"export"},
    export_by_model: {"export"},
    forget_by_command: {"forget", "take_forgetting"},
    forget_by_model: {"forget", "take_forgetting"},
    replies_to_secret_messages: {"console", "link", "profile"},
    link_code_in_a_sentence: {"link"},
    calls_that_come_to_nothing: set(),
    profile_words_with_a_file: {"take_profile_words"},
    excuses: {"excuse", "end_excuse", "take_excuse"},
}


def test_the_flows_marked_secret_are_those_with_a_case_here():
    assert set().union(*CASES.values()) == registry.SECRET_NODES


@pytest.mark.parametrize("case", CASES)
async def test_a_secret_flow_leaves_no_text_in_any_trace(school, model_server, watch, case):
    secrets = await case(school, model_server)

    assert watch.nodes >= CASES[case]
    assert await watch.found(secrets) == set()


@pytest.mark.slow
async def test_the_same_search_finds_an_ordinary_turn(school, model_server, watch):
    model_server.reply = "It is zqanswer."
    await school.whisper(
        school.student, "Hello, zqasked: angle-side-angle or side-side-side?", attach=FILE
    )

    words = ["zqasked", "zqfile", "zqanswer"]
    assert await watch.found(words) == everywhere(words)


@pytest.mark.parametrize(
    "case",
    [link_by_command, console_by_model, profile_by_model, export_by_command, forget_by_command],
)
async def test_without_secrecy_the_search_finds_every_secret(
    school, model_server, watch, case, monkeypatch
):
    """A private action's turn is traced without text too, so both marks are switched off."""
    never = property(lambda _self: False, lambda _self, _value: None)
    monkeypatch.setattr(Trace, "secret", never)
    monkeypatch.setattr(Log, "unlogged", never)

    secrets = await case(school, model_server)

    assert await watch.found(secrets) == everywhere(secrets)
