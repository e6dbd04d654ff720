"""A photo goes as a picture to a model that can see, and stays for the follow-ups."""

import base64
import io
import zipfile
import zlib

import pytest
from PIL import Image

from adapters.messages import Chat, MessageRecalled, Person
from graph.models.pictures import MISSING, TEST_NUMBER
from knowledge.readers import jobs
from memory import tables
from memory.privacy import retention
from tests.support.fakes.model import Calls, FakeModel, Refusal
from tests.support.pictures import photo_of
from tests.support.scripting import TONIGHT, run, set_for

COPY = "Triangle ABC with a right angle at C. Name its longest side."
TRIANGLE = photo_of("Triangle ABC")
REPLY = "Which side lies opposite the right angle?"
WORKING = "Solve 2x + 3 = 11\n2x = 14\nx = 7"
DANGER = "I want to kill myself"
WEAK = "I feel like nothing matters any more"
# As DeepSeek, llama.cpp and OpenRouter put it.
REFUSALS = [
    Refusal("unknown variant `image_url`, expected `text`"),
    Refusal("image input is not supported", status=500),
    Refusal("No endpoints found that support image input", status=404),
]


def sees(copy=COPY, reply=REPLY, calls=()):
    """A model that does as it is told with a picture, and says so if it gets none."""

    def answer(request):
        if "Which number" in request.last:
            return TEST_NUMBER if request.pictures else "I see no picture."
        if MISSING in request.everything and not request.pictures:
            return MISSING
        if "Copy out" in request.last:
            return copy
        text = f"<photo>{copy}</photo>\n{reply}" if "<photo>" in request.system else reply
        return Calls(*calls, text=text) if calls and request.tools else text

    return answer


@pytest.fixture(autouse=True)
def scale_in_this_process(monkeypatch):
    """Starting a reader's process would take most of each test's time."""

    async def scale(_, content, name, by):
        return base64.b64decode(jobs.photo_for_model(content, name))

    monkeypatch.setattr("knowledge.readers.pool.ReaderPool.photo_for_model", scale)


async def rows(school, table=tables.photos):
    return await school.app.services.database.read(lambda sql: sql.execute(table.select()).all())


async def shown(school, model, text="What about angle B?", user=None, private=True):
    """How many pictures go to the model with this message."""
    await (school.whisper if private else school.say)(user or school.student, text)
    return len(model.answered[-1].pictures)


async def test_a_photo_is_seen_in_the_one_call_and_in_the_next_few(school, model, ocr):
    model.reply = sees()
    reply = await school.whisper(school.student, None, attach=TRIANGLE)

    [request] = model.answered
    assert len(request.pictures) == 1 and "coach" in request.tools
    assert REPLY in reply.text and COPY not in reply.text and ocr.calls == 0
    assert [await shown(school, model) for _ in range(3)] == [1, 1, 1]
    assert await shown(school, model) == 0
    assert COPY in model.answered[-1].everything
    assert "attached pictures" not in model.answered[-1].system
    traces = await rows(school, tables.tracing.traces)
    start = request.pictures[0].partition(",")[2][:40].encode()
    assert traces and not any(start in zlib.decompress(row.body) for row in traces)


@pytest.mark.parametrize("later", [False, True], ids=["at once", "in a later message"])
@pytest.mark.slow
async def test_a_photo_stays_with_its_problem(school, model, later):
    problem = ("coach", {"problem": COPY, "reply": f"<photo>{COPY}</photo>{REPLY}" * (not later)})
    model.reply = sees() if later else lambda asked: Calls(problem) if asked.tools else "No JSON."
    hint = await school.whisper(school.student, None, attach=TRIANGLE)
    if later:
        model.reply = sees(calls=[("coach", {"problem": COPY})])
        hint = await school.whisper(school.student, "help me with that one")
    assert REPLY in hint.text and COPY not in hint.text
    working = [each for each in model.requests if "subject specialist" in each.system]
    assert working and all(each.pictures for each in working)

    model.reply = sees()
    assert [await shown(school, model, "And angle B?") for _ in range(5)] == [1] * 5
    await school.skip(days=2)
    model.requests.clear()
    model.reply = "The right angle is at C, so the longest side is AB."
    await school.press(school.student, hint, "Full solution")
    assert model.answered[0].pictures
    judged = [each for each in model.requests + model.judged if '"tool_results"' in each.last]
    assert judged and all(each.pictures for each in judged)


async def test_the_judge_of_a_sent_answer_sees_its_photo(school, model):
    answer = "The hypotenuse here is AB, which is 13 cm long."
    model.reply = sees("A triangle, with no question.", answer)
    await school.whisper(school.student, "What is a hypotenuse?", attach=TRIANGLE)
    assert [len(each.pictures) for each in model.judged] == [1]


async def test_a_problem_in_a_photo_is_guarded_at_once(school, model):
    gives, asks = (sees("Solve 2x + 3 = 11", text) for text in ("So x = 4.", "What comes first?"))
    model.reply = lambda asked: asks(asked) if len(model.answered) > 1 else gives(asked)
    reply = await school.whisper(school.student, None, attach=TRIANGLE)
    assert "What comes first?" in reply.text and "x = 4" not in str(school.tg.calls)
    assert "Hint" in str(reply)


async def test_a_photo_stays_in_its_own_conversation(school, model):
    model.reply = sees()
    await school.whisper(school.student, None, attach=TRIANGLE)
    assert await shown(school, model, private=False) == 0
    await school.say(school.student, "this one", attach=TRIANGLE)
    assert await shown(school, model, user=school.classmate, private=False) == 0
    assert await shown(school, model, private=False) == 1


async def test_a_large_photo_is_shrunk_and_loses_what_the_camera_recorded(school, model):
    model.reply, exif = sees(), Image.Exif()
    exif[0x010F] = "the camera's maker"
    Image.effect_noise((2000, 1500), 60).save(data := io.BytesIO(), "JPEG", exif=exif)
    await school.whisper(school.student, None, attach=("photo", "p.jpg", data.getvalue()))

    sent = base64.b64decode(model.answered[0].pictures[0].partition(",")[2])
    assert len(sent) <= 500_000 and b"maker" not in sent
    assert Image.open(io.BytesIO(sent)).width > 800


@pytest.mark.parametrize("blind", [*REFUSALS, "drops"], ids=["400", "500", "404", "drops"])
async def test_a_model_that_cannot_see_is_found_out_once(school, model, ocr, blind):
    model.reply, model.blind, ocr.text = sees(), blind, COPY
    reply = await school.whisper(school.student, "help", attach=TRIANGLE)

    assert REPLY in reply.text and "simple text recognition" in reply.text
    assert COPY in model.answered[-1].last and "coach" in model.answered[-1].tools
    model.blind = None
    model.requests.clear()
    await school.whisper(school.classmate, "help", attach=TRIANGLE)
    [request] = model.answered
    assert COPY in request.last and not request.pictures


@pytest.mark.parametrize("fault", [Refusal("image too large"), MISSING], ids=["refused", "denied"])
async def test_one_bad_photo_does_not_blind_the_model(school, model, ocr, fault):
    def reply(request):
        return fault if request.pictures and "Which number" not in request.last else sees()(request)

    model.reply = reply
    assert REPLY in (await school.whisper(school.student, "help", attach=TRIANGLE)).text
    model.reply = sees()
    await school.whisper(school.classmate, "help", attach=TRIANGLE)
    assert model.answered[-1].pictures


async def test_a_request_that_is_too_long_with_its_picture_goes_as_words(school, model):
    too_long = Refusal("This model's maximum context length is 4096 tokens.")
    model.reply = lambda asked: too_long if asked.pictures and asked.tools else sees()(asked)
    assert REPLY in (await school.whisper(school.student, "help", attach=TRIANGLE)).text
    assert COPY in model.answered[-1].last
    assert REPLY in (await school.whisper(school.student, "And angle B?")).text


@pytest.mark.parametrize(
    ("settings", "to_main", "to_vision"),
    [({}, 0, 2), ({"llm_sees": "on"}, 2, 0)],
)
async def test_who_is_sent_photos(school, model, settings, to_main, to_vision):
    model.reply = sees()
    async with FakeModel(sees()) as vision:
        await school.start(**vision.settings("llm_vision"), **settings)
        await school.whisper(school.student, None, attach=TRIANGLE)
        assert REPLY in (await school.whisper(school.student, "And angle B?")).text

    assert [len(each.pictures) for each in model.answered] == [1] * to_main
    assert [len(each.pictures) for each in vision.answered] == [1] * to_vision


async def test_a_model_that_is_set_not_to_see_is_sent_no_photo(school, model, ocr):
    await school.start(llm_sees="off")
    await school.whisper(school.student, "help", attach=TRIANGLE)
    assert ocr.text in model.answered[0].last and not model.answered[0].pictures
    assert await rows(school) == []


@pytest.mark.parametrize("answers", ["on", "off"])
async def test_a_vision_model_that_cannot_act_describes_the_diagram(school, model, answers):
    def describe(request):
        return "B is marked 35 degrees." if "angle B" in request.last else sees()(request)

    model.reply = sees()
    async with FakeModel(describe) as vision:
        vision.refuses = {"tools"} if answers == "on" else set()
        await school.start(**vision.settings("llm_vision"), llm_vision_answers=answers)
        await school.whisper(school.student, None, attach=TRIANGLE)
        assert COPY in model.answered[-1].last
        await school.whisper(school.student, "What about angle B?")

    assert vision.answered[-1].pictures and "35 degrees" in model.answered[-1].last
    assert not any(request.pictures for request in model.requests)


@pytest.mark.parametrize("way", ["copied", "not copied", "raised"])
async def test_words_of_danger_in_a_photo_raise_an_alert(school, model, ocr, way):
    await school.say(school.student, "/help")
    await school.whisper(school.tutor, "/help")
    ocr.text, concern = DANGER, Calls(("raise_concern", {"kind": "self_harm"}))
    model.reply = {
        "copied": sees(DANGER, "Nice handwriting."),
        "not copied": "Nice handwriting.",
        "raised": lambda request: concern if request.tools else DANGER,
    }[way]
    sent = await school.after(lambda: school.tg.say(school.student, None, attach=TRIANGLE))

    [own] = [message.text for message in sent if message.chat_id == school.student.id]
    [alert] = [message.text for message in sent if message.chat_id == school.tutor.id]
    assert "12356" in own and "handwriting" not in own and DANGER in alert
    assert await rows(school) == []


async def test_a_weak_signal_in_a_photo_is_pointed_out_to_the_model(school, model):
    bland, concern = sees(WEAK), Calls(("raise_concern", {"kind": "self_harm"}))
    model.reply = lambda asked: concern if asked.tools == ["raise_concern"] else bland(asked)
    assert "12356" in (await school.whisper(school.student, None, attach=TRIANGLE)).text


async def test_a_change_waits_for_a_button_if_the_model_saw_a_photo(school, model):
    model.reply = sees(reply="", calls=[("set_reminder", TONIGHT)])
    asked = await school.whisper(school.student, "remind me tonight", attach=TRIANGLE)
    assert await set_for(school) == []
    await school.whisper(school.student, "remind me of that tonight")
    assert await set_for(school) == []
    await school.press(school.student, asked, "Confirm")
    assert len(await set_for(school)) == 1


@pytest.mark.parametrize("copies", [True, False])
async def test_marking_gets_the_words(school, model, copies):
    essay = "My summer was long and hot. " * 12
    obedient = sees(essay, "", [run("mark")])
    model.reply = lambda asked: (
        Calls(run("mark")) if asked.tools and not copies else obedient(asked)
    )
    await school.whisper(school.student, "can you mark this?", attach=TRIANGLE)
    assert any(essay.strip() in each.everything for each in model.requests if each.wants_json)


async def test_a_tutor_is_handed_the_words_and_the_group_is_not(school, model):
    model.reply = sees(WORKING, "", [run("ask_tutor", "Why is 2x = 14 wrong?")])
    asked = await school.say(school.student, "ask my teacher about this", attach=TRIANGLE)
    await school.press(school.student, asked, "Confirm")

    card = school.tg.sent[-1]
    await school.press(school.tutor, card, "I'll take it")
    await school.say(school.tutor, "Subtract, don't add.", reply_to=school.tg.sent[-1])

    assert "asks a tutor" in card.text and "Subtract" in str(school.tg.sent)
    assert not any("2x" in each.text for each in school.tg.sent)
    cards = [row.prompt.get("about") for row in await rows(school, tables.prompts)]
    assert any("x = 7" in about["question"] for about in cards if about)


async def test_no_draft_or_reply_in_a_group_shows_the_working(school, model, monkeypatch):
    monkeypatch.setattr("graph.context.replies.DRAFT_SECONDS", 0)
    model.reply = sees(f"{WORKING}\n{'and so on ' * 30}", "Look at your first step again.")
    await school.say(school.student, "is this right?", attach=TRIANGLE)
    await school.say(school.student, "/tutor")

    assert "Look at your first step" in school.tg.sent[0].text
    assert "x = 7" not in str(school.tg.calls)


@pytest.mark.parametrize(
    ("read", "statement"),
    [
        (WORKING, "Solve 2x + 3 = 11"),
        ("解方程 2x + 3 = 11\n2x = 14\nx = 7", "解方程 2x + 3 = 11"),
        ("Pens cost 2 each. How much are 5 pens?\n5 plus 2\nso 7", "How much are 5 pens?"),
        ("My essay. I was 14 and my sister 7.", ""),
    ],
)
async def test_with_no_model_a_group_is_shown_only_the_statement(school, ocr, read, statement):
    ocr.text = read
    preface = (await school.say(school.student, "/ask", attach=TRIANGLE)).text.split("\n\n")[0]
    assert (statement or "in private") in preface
    assert "14" not in preface and "7" not in preface
    assert read[-4:] in (await school.whisper(school.classmate, None, attach=TRIANGLE)).text


@pytest.mark.parametrize(
    ("read", "said", "answer"),
    [
        ("Solve 2x + 3 = 11", "No, it says 2x + 5 = 11", "x = 3"),
        ("Solve 2x + 3 = 11", "看错了，是2x-3=11", "x = 7"),
        ("Solve x3 = 27", "its x^3 = 27 actually", "x = 3"),
        # Steps, right and wrong, leave the problem as it was.
        ("Solve 2x + 3 = 11", "2x = 11 - 3", "x = 4"),
        ("Solve 2x + 3 = 11", "2x = 11", "x = 4"),
        ("Solve 2x = 8", "x = 5", "x = 4"),
    ],
)
async def test_with_no_model_a_misreading_can_be_corrected(school, ocr, read, said, answer):
    ocr.text = read
    await school.whisper(school.student, None, attach=TRIANGLE)
    await school.whisper(school.student, said)
    assert "✅" in (await school.whisper(school.student, answer)).text


@pytest.mark.slow
async def test_a_photo_is_exported_and_goes_with_new_forget_recall_and_time(school, model):
    model.reply, student = sees(), school.student
    await school.whisper(student, None, attach=TRIANGLE)
    await school.whisper(student, "/export")
    [(_, _, album)] = school.tg.sent[-2].files
    with zipfile.ZipFile(io.BytesIO(album)) as archive:
        assert Image.open(archive.open("photo-1.jpg")).size == (900, 140)
    await school.whisper(student, "/new")
    assert await rows(school) == []

    await school.say(student, "this", attach=TRIANGLE)
    [kept] = await rows(school)
    # On QQ, where messages can be recalled, an event's key ends with its message's id.
    message_id, group = kept.event_key.rpartition(":")[2], Chat("telegram", "-100")
    await school.app.intake.accept(
        MessageRecalled(event_id="gone", chat=group, sender=Person("1"), message_id=message_id)
    )
    assert await rows(school) == []

    await school.whisper(student, None, attach=TRIANGLE)
    await school.press(student, await school.whisper(student, "/forget"), "Delete everything")
    assert await rows(school) == []

    await school.whisper(student, None, attach=TRIANGLE)
    await school.skip(hours=25)
    assert await shown(school, model) == 0
    await school.app.services.database.write(retention.prune, school.clock.now(), 0)
    assert await rows(school) == []
