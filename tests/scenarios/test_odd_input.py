"""Random odd words and tool arguments get a reply, and never end a turn with an error."""

import logging
import random

import pytest

from benchmarks.fuzz.inputs import VOCABULARIES, of_schema, phrase
from tests.support.fakes.model import Calls

COMMANDS = ["", "/plan maths ", "/remind ", "/pause ", "/settings ", "/mark ", "/quiz ", "solve "]
SEED, ROUNDS = 1, 40


def errors(caplog):
    return [repr(record.exc_info) for record in caplog.records if record.levelno >= logging.ERROR]


@pytest.mark.slow
async def test_odd_words_after_any_command(school, caplog):
    chance = random.Random(SEED)
    await school.approved_plan()
    for _ in range(ROUNDS):
        words = phrase(chance, chance.choice(VOCABULARIES))[:2000]
        text = f"{chance.choice(COMMANDS)}{words}"
        sent = await school.after(lambda text=text: school.post(school.student, text))
        assert sent and not errors(caplog), ascii(text)
    await school.next_day()
    assert not errors(caplog)


@pytest.mark.slow
async def test_odd_arguments_of_any_tool(school, model, caplog):
    chance, calls = random.Random(SEED), []

    def reply(request):
        if request.results or not request.tools:
            return "Sorry."
        tool = chance.choice(request.body["tools"])["function"]
        calls.append((tool["name"], of_schema(chance, tool["parameters"])))
        return Calls(calls[-1])

    await school.approved_plan()
    model.reply = reply
    for _ in range(ROUNDS):
        user = chance.choice([school.student, school.tutor])
        sent = await school.after(lambda user=user: school.post(user, "please do that"))
        assert sent and not errors(caplog), ascii(calls[-1])
    await school.next_day()
    assert not errors(caplog)
