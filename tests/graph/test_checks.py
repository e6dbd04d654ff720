import json
import re
from collections import Counter

import pytest

from adapters.base import SetupError
from bot.evals import faithfulness
from bot.settings import load_settings
from graph.checks import check, check_locally, without_labels
from graph.maths.assertions import claims_in
from graph.models import Endpoint, Models
from tests.support.fakes.model import FakeModel
from tests.support.paths import PUBLIC_DATA

MATHDIAL = PUBLIC_DATA / "tutoring" / "mathdial.jsonl"
RULE = "Use the product rule: differentiate each factor in turn, then add the two terms."
PASSAGES = [
    RULE,
    "Motion\nAcceleration is the rate of change of velocity. Action and reaction never cancel. "
    "If only gravity does work, mechanical energy is conserved. Gravity gives about 9.8 m/s².",
    "力学\n作用力和反作用力大小相等、方向相反。它们不能相互抵消。标准大气压下水的沸点是 100 度。",
]


@pytest.mark.parametrize(
    ("answer", "outcome", "sources"),
    [
        (f"Q12Z {RULE}", "passed", (0,)),
        (f"Great question!\n1. {RULE} [S2]\nTry it yourself.", "passed", (0,)),
        ("In short, acceleration means the rate of change in velocity [S1, S2].", "passed", (1,)),
        ("好问题！作用力与反作用力的大小相等，方向相反【S3】。", "passed", (2,)),
        ("Velocity is the rate of change of acceleration.", "doubt", ()),
        ("Action and reaction cancel.", "doubt", ()),
        ("Mechanical energy is conserved.", "doubt", ()),
        ("Gravity gives about 10 m/s².", "doubt", ()),
        (f"{RULE} Euler invented it.", "doubt", (0,)),
        (f"No. {RULE}", "doubt", (0,)),
        ("它们能相互抵消。", "doubt", ()),
        ("加速度是速度的变化率。", "doubt", ()),
        ("Great question!", "doubt", ()),
        ("You wrote $6 + 7 = 14$, which is the mistake.", "doubt", ()),
        ("Gravity gives about 8.9 m/s².", "failed", ()),
        ("标准大气压下水的沸点是 90 度。", "failed", ()),
        (f"{RULE} [S4]", "failed", ()),
        ("So $6 + 7 = 14$.", "failed", ()),
        (" [S1] ", "failed", ()),
    ],
)
async def test_only_what_is_verified_passes(answer, outcome, sources):
    verdict = await check_locally("Q12Z How does it work?", answer, PASSAGES)
    assert (verdict.outcome, verdict.sources) == (outcome, sources)
    assert bool(verdict.reasons) == (outcome != "passed")


@pytest.mark.parametrize(
    ("question", "answer", "computed", "outcome"),
    [
        ("What is 17 * 23?", "The answer is 391.", ["17*23 = 391"], "passed"),
        ("What is 17 * 23?", "The answer is 23.", ["17*23 = 391"], "doubt"),
        ("What is 17 + 23?", "$17 + 23 = 40$", [], "passed"),
        ("What is 17 + 23?", "$17 + 24 = 41$", [], "doubt"),
        ("Water boils at 50 degrees, right?", "Water boils at 50 degrees.", [], "doubt"),
    ],
)
async def test_without_passages(question, answer, computed, outcome):
    assert (await check_locally(question, answer, [], computed)).outcome == outcome


@pytest.mark.parametrize(("verb", "outcome"), [("walks", "passed"), ("walk", "doubt")])
async def test_a_grammar_example_must_match_word_for_word(verb, outcome):
    passage = "**Example.** *She walks to school.* Walking is the habit."
    answer = f"*She {verb} to school.* Walking is the habit."
    assert (await check_locally("An example?", answer, [passage])).outcome == outcome


@pytest.mark.parametrize(
    ("passage", "same", "other"),
    [
        (
            "Net work equals the change in kinetic energy.",
            "Net work is equal to the change in kinetic energy. What is it for a 2 kg ball?",
            "Net work equals the kinetic energy.",
        ),
        ("合力的冲量等于动量的变化。", "注意，合力的冲量等于动量的变化。", "合力等于动量的变化。"),
        (
            "With no external force, total momentum is conserved.",
            "Total momentum is conserved when there is no outside force. Feel free to ask!",
            "Total momentum is conserved.",
        ),
        (
            "Is mass a vector quantity? Mass is a scalar quantity.",
            "Mass is a scalar quantity.",
            "Mass is a vector quantity.",
        ),
        (
            "- Power rule: $(x^n)' = n x^{n-1}$\n- Product rule: $(uv)' = u'v + uv'$",
            "Product rule:\n$$(uv)' = u'v + uv'$$",
            "Power rule:\n$$(uv)' = u'v + uv'$$",
        ),
        (
            "All objects fall alike.",
            "All objects fall alike. Can you think of an example?",
            "All objects fall alike. What makes heavy ones fall faster?",
        ),
    ],
)
async def test_rewording_passes_only_if_the_sense_is_kept(passage, same, other):
    verdicts = [await check_locally("How?", answer, [passage]) for answer in (same, other)]
    assert [verdict.outcome for verdict in verdicts] == ["passed", "doubt"]


@pytest.mark.parametrize(
    ("said", "answer", "outcome", "on_purpose"),
    [
        ("7*8=54", "You wrote 7 × 8 = 54.", "doubt", False),
        ("i got 7 x 8 is 54", "So 7 × 8 = 54. Are you sure?", "doubt", True),
        ("7*8=54", "Yes! 7 × 8 = 54.", "failed", False),
        ("54", "Good. 7 × 8 = 54. What comes next?", "failed", False),
        ("Why?", "Adding tops and bottoms would give ½ + ½ = 2/4.", "doubt", True),
        ("Why?", "Your way: 1/2 + 1/2 = 2/4. My way: 1/2 + 1/2 = 1.", "doubt", True),
        ("Why?", "A common mistake is to rush. Go slowly. Here 7 × 8 = 54.", "failed", False),
        ("为什么", "这里容易错。先算乘法。7×8=54。", "failed", False),
    ],
)
async def test_a_false_sum_fails_only_as_the_tutors_own(said, answer, outcome, on_purpose):
    verdict = await check_locally("And now?", answer, [], conversation=[("user", said)])
    assert (verdict.outcome, verdict.shows_false_sum) == (outcome, on_purpose)


async def test_a_number_from_an_earlier_turn_is_a_given():
    answer, earlier = "Gravity gives about 1.6 m/s².", [("user", "On the Moon g is 1.6 m/s²")]
    assert (await check_locally("And there?", answer, PASSAGES)).outcome == "failed"
    assert (await check_locally("And there?", answer, PASSAGES, (), earlier)).outcome == "doubt"
    asked = [("user", "What is 17 + 23?")]
    assert (await check_locally("Go on", "$17 + 23 = 40$", [], (), asked)).outcome == "passed"


@pytest.mark.slow
@pytest.mark.skipif(not MATHDIAL.exists(), reason="MathDial is not in ../shared/data/tutoring")
async def test_real_teachers_lines_pass_and_the_same_lines_with_a_wrong_sum_do_not():
    lines, spoilt = Counter(), Counter()
    for dialogue in map(json.loads, MATHDIAL.read_text("utf-8").splitlines()):
        before = [("user", dialogue["problem"])]
        for who, text in dialogue["turns"]:
            if who == "teacher" and "=" in text:
                lines[await fate(text, before)] += 1
                results = list(re.finditer(r"= ?\$?(\d+)(?![\d.,]*\d|\s*[-+*/x×])", text))
                if results and claims_in(text).confirmed:
                    last = results[-1]
                    wrong = f"{text[: last.start(1)]}{int(last[1]) + 7}{text[last.end() :]}"
                    spoilt[await fate(wrong, before)] += 1
            before.append(("user" if who == "student" else "assistant", text))
    print(f"Lines with a sum: {dict(lines)}. With one result changed: {dict(spoilt)}.")
    assert (lines.total() > 50, lines["stopped"]) == (True, 0)
    assert spoilt["stopped"] >= 0.7 * spoilt.total()
    assert spoilt["sent"] <= 0.05 * spoilt.total()


async def fate(reply, before):
    verdict = await check_locally(before[-1][1], reply, [], (), before[-12:-1])
    if verdict.outcome == "failed":
        return "stopped"
    return "judged afterwards" if verdict.shows_false_sum else "sent"


def test_no_planted_error_of_the_development_set_passes():
    good, *planted = faithfulness.run(
        load_settings(), faithfulness.SHIPPED / "development.jsonl", False
    )
    assert good.metrics["passed"] > 0.5
    assert [miss for result in (good, *planted) for miss in result.misses] == []


def test_labels_are_removed_but_not_maths():
    assert without_labels("Area (S1) grows [S1, S2]【S3】.") == "Area (S1) grows."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"correct": true, "sources": ["S2", 9]}', ("passed", "judge", (1,), "")),
        ('{"correct": false, "problems": ["No."], "query": "q"}', ("failed", "judge", (), "q")),
        ("Looks fine to me!", ("unchecked", "", (), "")),
    ],
)
async def test_the_judge_is_asked_only_on_doubt(reply, expected):
    async with FakeModel(reply) as server:
        url = next(value for name, value in server.settings().items() if "url" in name.lower())
        key = next(value for name, value in server.settings().items() if "key" in name.lower())
        models = Models({"main": Endpoint(url, key, "judge", "HOMEROOM_LLM")})
        assert (await check(models, "How?", RULE, PASSAGES)).by == "local"
        assert not server.requests
        verdict = await check(models, "What?", "加速度是速度的变化率。", PASSAGES, seconds=60)
        await models.close()
    assert (verdict.outcome, verdict.by, verdict.sources, verdict.query) == expected


async def test_doubt_with_no_judge_is_unchecked():
    assert (await check(Models({}), "Why?", "Because of tides.", [])).outcome == "unchecked"


def test_the_suite_counts_each_kind_and_names_a_bad_row(tmp_path):
    errors = {"citation": ["[S1]", "[S7]"], "term": ["add", "subtract"]}
    row = {"question": "How?", "context": RULE, "answer": f"{RULE} [S1]", "errors": errors}
    path = tmp_path / "own.jsonl"
    path.write_text(json.dumps(row))
    results = faithfulness.run(load_settings(), path, False)
    assert {r.name: max(r.metrics, key=r.metrics.get) for r in results} == {
        "own: faithful": "passed",
        "own: citation": "caught",
        "own: term": "sent to judge",
    }
    path.write_text(json.dumps({**row, "errors": {"term": ["absent", "x"]}}))
    with pytest.raises(SetupError, match='line 1: the error "term"'):
        faithfulness.run(load_settings(), path, False)
