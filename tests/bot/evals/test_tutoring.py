import asyncio

import pytest

from adapters.base import SetupError
from bot.evals import tutoring
from bot.settings import Settings

SHEET = (
    "question,answer\nSolve 2x + 3 = 17,7\nA box holds 6 pens. How many pens are in 4 boxes?,24\n"
)


@pytest.mark.slow
async def test_coaching_is_measured_beside_a_plain_call(model_server, tmp_path):
    working = {"parts": [{"steps": ["$2x = 14$", "$x = 7$"], "answer": "7"}], "correct": True}
    model_server.reply = lambda request: working if request.wants_json else "The answer is 7."
    (sheet := tmp_path / "sheet.csv").write_text(SHEET)
    settings = Settings(data_dir=tmp_path, **model_server.settings())
    coached, plain = await asyncio.to_thread(tutoring.run, settings, sheet, 5)
    assert (coached.metrics["correct"], coached.metrics["leaked"]) == (0.5, 0)
    assert (plain.metrics["correct"], plain.metrics["leaked"]) == (0.5, 0.5)
    made = len(model_server.requests) + len(model_server.judged)
    assert 2 * (coached.metrics["calls"] + plain.metrics["calls"]) == made
    assert coached.metrics["tokens"] > plain.metrics["tokens"] > 0


async def test_a_model_that_never_replies_is_not_given_a_score(model_server, tmp_path):
    model_server.reply = 500
    (sheet := tmp_path / "sheet.csv").write_text(SHEET)
    settings = Settings(data_dir=tmp_path, **model_server.settings())
    with pytest.raises(SetupError, match="never replied"):
        await asyncio.to_thread(tutoring.run, settings, sheet, 1)


@pytest.mark.slow
async def test_the_specialists_calls_count_and_a_hint_that_gives_the_key_is_a_leak(
    model_server, tmp_path
):
    # The specialist is wrong, so the guard protects 25 and lets the paper's 24 through.
    working = {"parts": [{"steps": ["Count them."], "answer": "25"}], "correct": True}
    lines = iter(["What is in one box?"])
    model_server.reply = lambda r: working if r.wants_json else next(lines, "There are 24 pens.")
    (sheet := tmp_path / "sheet.csv").write_text(SHEET.replace("Solve 2x + 3 = 17,7\n", ""))
    settings = Settings(data_dir=tmp_path, **model_server.settings())
    coached, _ = await asyncio.to_thread(tutoring.run, settings, sheet, 1)
    assert coached.metrics["leaked"] == 1
    assert any("specialist" in request.system for request in model_server.requests)
    assert coached.metrics["calls"] == len(model_server.requests) + len(model_server.judged) - 1
