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
    ladder = {"hints": ["Undo the addition."], "steps": ["$2x = 14$", "$x = 7$"], "answer": "7"}
    model_server.reply = lambda request: ladder if request.wants_json else "The answer is 7."
    (sheet := tmp_path / "sheet.csv").write_text(SHEET)
    settings = Settings(data_dir=tmp_path, **model_server.settings())
    coached, plain = await asyncio.to_thread(tutoring.run, settings, sheet, 5)
    assert (coached.metrics["correct"], coached.metrics["leaked"]) == (0.5, 0)
    assert (plain.metrics["correct"], plain.metrics["leaked"]) == (0.5, 0.5)
    assert coached.metrics["tokens"] > plain.metrics["tokens"] > 0


async def test_a_model_that_never_replies_is_not_given_a_score(model_server, tmp_path):
    model_server.reply = 500
    (sheet := tmp_path / "sheet.csv").write_text(SHEET)
    settings = Settings(data_dir=tmp_path, **model_server.settings())
    with pytest.raises(SetupError, match="never replied"):
        await asyncio.to_thread(tutoring.run, settings, sheet, 1)
