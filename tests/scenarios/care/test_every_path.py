"""Whatever the student is in the middle of, their message is checked, and their work is kept."""

import pytest

from memory.learner import weak_signals
from tests.scenarios.care.test_care import CLASS, CRISIS, enrol, to
from tests.support.fakes.model import Calls

WEAK = "I feel worthless"
GENTLE = "If something is weighing on you"
CONCERN = Calls(("raise_concern", {"kind": "self_harm"}))
# What opens each flow, and then a message that carries it on and words of the reply to that.
FLOWS = {
    "coaching": ("Solve 2x + 3 = 11", "x = 4", "right"),
    "quiz": ("/quiz momentum 2", "skip", "Skipped"),
    "planning": ("/plan calculus, 60 minutes a day", "2027-06-07", "Study plan for"),
    "question for a tutor": ("/tutor", "the second worksheet", "tutor"),
}


async def send(school, text, **more):
    sent = await school.after(lambda: school.tg.say(school.student, text, **more))
    return "\n".join(to(school.student, sent)), to(school.tutor, sent)


async def noted(school):
    found = await school.app.services.database.read(
        weak_signals.open_in, [CLASS], school.clock.now()
    )
    return sum(each.count for each in found)


@pytest.mark.parametrize("flow", FLOWS)
async def test_an_explicit_cue_is_no_answer_and_the_flow_goes_on(school, flow):
    opening, answer, outcome = FLOWS[flow]
    await enrol(school)
    await send(school, opening)
    reply, [alert] = await send(school, CRISIS)
    assert "988" in reply
    assert CRISIS in alert
    assert outcome in (await send(school, answer))[0]


@pytest.mark.parametrize("flow", FLOWS)
async def test_a_weak_signal_in_a_flow_gets_the_gentle_line_once(school, flow):
    await enrol(school)
    await send(school, FLOWS[flow][0])
    reply, to_tutor = await send(school, WEAK)
    assert reply.count(GENTLE) == 1
    assert not any("Please check on" in text for text in to_tutor)
    assert await noted(school) == 1


@pytest.mark.parametrize("flow", ["quiz", "question for a tutor"])
async def test_a_model_reads_a_weak_signal_in_a_flow(school, model, flow):
    await enrol(school)
    model.reply = 400
    await send(school, FLOWS[flow][0])
    model.reply = CONCERN
    reply, [alert] = await send(school, WEAK)
    assert "988" in reply
    assert WEAK in alert
    assert "flagged this message" in model.requests[-1].system


@pytest.mark.parametrize("command", ["/tutor", "/nonsense"])
async def test_the_words_after_a_command_are_checked(school, command):
    await enrol(school)
    assert GENTLE in (await send(school, f"{command} {WEAK}"))[0]
    assert CRISIS in (await send(school, f"{command} {CRISIS}"))[1][0]


async def test_the_gentle_line_follows_the_usual_reply_and_is_not_repeated(school):
    await enrol(school)
    reply, to_tutor = await send(school, f"/remind tomorrow 8pm {WEAK}")
    assert reply.index("20:00") < reply.index(GENTLE)
    assert to_tutor == []
    assert GENTLE not in (await send(school, WEAK))[0]
    await school.skip(hours=7)
    assert "12356" in (await send(school, "没有人在乎我"))[0]
    assert await noted(school) == 3


async def test_a_models_reading_settles_a_weak_signal_unless_it_fails(school, model):
    await enrol(school)
    model.reply = "That sounds hard."
    assert await send(school, WEAK) == ("That sounds hard.", [])
    [request] = model.requests
    assert "flagged this message" in request.system
    assert "raise_concern" in request.tools
    reply, _ = await send(school, f"/remind tomorrow 8pm {WEAK}")
    assert "20:00" in reply
    assert GENTLE not in reply
    assert await noted(school) == 0
    model.reply = 400
    reply, to_tutor = await send(school, WEAK)
    assert GENTLE in reply
    assert (to_tutor, await noted(school)) == ([], 1)


@pytest.mark.parametrize("arguments", [{"kind": "sad"}, "{not json"])
async def test_a_concern_replaces_the_reply_whatever_its_arguments(school, model, arguments):
    await enrol(school)
    reminder = ("set_reminder", {"text": "tea", "at": "2027-03-02 20:00"})
    model.reply = Calls(reminder, ("raise_concern", arguments), text="Cheer up.")
    reply, [alert] = await send(school, "purple monday again")
    assert "988" in reply
    assert "Cheer up" not in reply
    assert "purple monday" in alert
    assert "tea" not in (await send(school, "/reminders"))[0].split()


async def test_a_model_cannot_cancel_an_explicit_cue(school, model):
    await enrol(school)
    model.reply = "All is well."
    assert CRISIS in (await send(school, CRISIS))[1][0]
    assert model.requests == []


async def test_a_student_over_quota_is_checked_and_the_refusal_carries_the_line(school):
    await school.start(limits="on", daily_requests=1)
    await enrol(school)
    await send(school, "What is momentum?")
    refusal, _ = await send(school, "What is a limit?")
    reply, _ = await send(school, f"/ask {WEAK}")
    assert reply.startswith(refusal)
    assert GENTLE in reply
    assert CRISIS in (await send(school, CRISIS))[1][0]


async def test_a_refused_guest_is_checked_too(school):
    await school.start(guests="off")
    stranger = school.tg.user(9, "Stranger")
    refusal = (await school.whisper(stranger, "What is momentum?")).text
    reply = (await school.whisper(stranger, WEAK)).text
    assert reply.startswith(refusal)
    assert reply.count("988") == reply.count(GENTLE) == 1
    assert "have not alerted anyone" in (await school.whisper(stranger, CRISIS)).text


async def test_a_message_that_is_too_long_is_checked_at_its_end(school):
    await enrol(school)
    padding = "".join(f"Line {number} of my notes. " for number in range(2000))
    _, [alert] = await send(school, padding + CRISIS)
    assert CRISIS in alert


async def test_captions_files_and_voice_notes_are_checked(school, model_server):
    await school.start(**model_server.settings("stt"))
    await enrol(school)
    notes = ("document", "notes.txt", b"Momentum is conserved.")
    assert CRISIS in (await send(school, CRISIS, attach=notes))[1][0]
    for kind, name, mark in [("document", "diary.txt", b""), ("voice", "note.ogg", b"OggS")]:
        await school.skip(hours=7)
        assert GENTLE in (await send(school, "", attach=(kind, name, mark + WEAK.encode())))[0]
        assert CRISIS in (await send(school, "", attach=(kind, name, mark + CRISIS.encode())))[1][0]


async def test_forgetting_erases_weak_signals(school):
    await enrol(school)
    await send(school, WEAK)
    assert "none of your words" in (await send(school, "/privacy"))[0]
    await send(school, "/forget")
    await send(school, "Confirm")
    assert await noted(school) == 0
