"""Students' turns from MathDial (Macina et al., 2023), which often look like other things."""

import json
from itertools import pairwise

import pytest

from bot.evals.harness import open_harness
from bot.settings import Settings
from tests.support.paths import PUBLIC_DATA

MATHDIAL = PUBLIC_DATA / "tutoring" / "mathdial.jsonl"


async def reach(model, dialogues):
    """How many students' turns came to the model with the conversation so far, out of how many."""
    reached = total = 0
    async with open_harness(Settings(**model.settings())) as room:
        for number, dialogue in enumerate(dialogues):
            turns = [["student", dialogue["problem"]], *dialogue["turns"], ["teacher", "Good."]]
            before = ""
            for (who, text), (after, said) in pairwise(turns):
                if who != "student":
                    continue
                teacher = said if after == "teacher" else "Show me your working."
                model.reply = lambda r, t=teacher: {"correct": True} if r.wants_json else t
                model.requests.clear()
                await room.say(str(number), text)
                if before:
                    total += 1
                    seen = [r for r in model.answered if r.last == text.strip()]
                    reached += any(before[:30] in " ".join(r.everything.split()) for r in seen)
                before = " ".join(text.split())
    return reached, total


@pytest.mark.slow
@pytest.mark.skipif(not MATHDIAL.exists(), reason="MathDial is not in ../shared/data/tutoring")
async def test_students_turns_reach_the_model_with_the_conversation(model_server):
    dialogues = [json.loads(line) for line in MATHDIAL.read_text("utf-8").splitlines()]
    reached, total = await reach(model_server, dialogues[::8])
    assert total > 150
    assert reached >= 0.99 * total
