"""When a quiz shows a key, and what a student can ask about it afterwards."""

import pytest

from graph.practice import grading
from tests.scenarios.practice.test_quiz import stock
from tests.support.scripting import acts, look, run

CARTS = {
    "question": "A 1 kg cart at 6 m/s hits a 2 kg cart at rest. How fast do they move together?",
    "options": {"A": "6 m/s", "B": "3 m/s", "C": "2 m/s", "D": "4 m/s"},
    "answer": "C",
    "analysis": "Momentum is conserved in zqcollisions.",
}
SUMS = [
    {"question": f"Stripes on zebra {name}?", "answer": "417", "analysis": "Count the zqstripes."}
    for name in "pqrs"
]


def holds_no_key(*messages):
    return not any(secret in each.text for each in messages for secret in ("417", "zqstripes"))


async def attempt_policy(school):
    await school.say(school.tutor, "/settings class policy attempt")


@pytest.mark.parametrize(
    ("typed", "options", "letter"),
    [
        ("2", CARTS["options"], "C"),
        ("i think 2.0m/s", CARTS["options"], "C"),
        ("应该是２吧", CARTS["options"], "C"),
        ("1", CARTS["options"], ""),
        ("2 km/h", CARTS["options"], ""),
        ("0.5", {"A": "$2$", "B": r"$\frac{1}{2}$"}, "B"),
        ("12", {"A": "6 kg·m/s", "B": "12 kg·m/s", "C": "12 m/s²"}, ""),
        ("6", {"A": "6 kg·m/s", "B": "12 kg·m/s"}, "A"),
        ("2", {"A": "2x", "B": "x"}, ""),
    ],
)
def test_a_number_picks_the_one_option_with_that_value(typed, options, letter):
    assert grading.chosen({"options": options}, typed) == letter


@pytest.mark.parametrize("place", ["say", "whisper"])
async def test_a_number_is_a_value_and_never_a_place_in_the_list(school, place):
    await stock(school, CARTS)
    await school.say(school.student, "/help")
    send = getattr(school, place)
    await send(school.student, "/quiz zebras 1")
    assert "Send one letter" in (await send(school.student, "1")).text
    assert "Right: C. 2 m/s" in (await send(school.student, "2")).text


async def test_a_number_said_to_classmates_answers_nothing(school):
    await stock(school, CARTS)
    await school.say(school.student, "/quiz zebras 1")
    assert not await school.after(lambda: school.tg.say(school.student, "2", chat=school.group))


@pytest.mark.slow
async def test_why_gives_the_explanation_and_leaves_the_next_question_open(school):
    await stock(school, *SUMS)
    await school.say(school.student, "/quiz zebras 3")
    assert holds_no_key(await school.say(school.student, "why?"))
    assert holds_no_key(await school.say(school.student, "explain that"))
    assert "zqstripes" not in (await school.say(school.student, "417")).text
    for words in ["why?", "i dont get it", "how did you get 417", "explain", "为什么", "没看懂"]:
        assert "zqstripes" in (await school.say(school.student, words)).text, words
    assert "Question 3 of 3" in (await school.say(school.student, "417")).text
    assert "Mechanics.md" in (await school.say(school.student, "what about momentum?")).text


async def test_why_says_so_when_there_is_no_explanation(school):
    await stock(school, {**CARTS, "analysis": ""})
    await school.press(school.student, await school.say(school.student, "/quiz zebras 1"), "A")
    await school.say(school.student, "thanks")
    said = (await school.say(school.student, "but why")).text
    assert "C. 2 m/s" in said and "no explanation" in said


@pytest.mark.slow
async def test_under_attempt_a_key_takes_a_real_try(school):
    await stock(school, *SUMS)
    await attempt_policy(school)
    seen = [await school.say(school.student, "/quiz zebras 20")]
    for words in ["skip", "why?", "idk", "whats the answer", "跳过", "pass", "/mistakes"]:
        seen.append(await school.say(school.student, words))
    assert "try first" in seen[1].text and "try first" in seen[2].text
    await school.next_day()
    seen.append(await school.say(school.student, "/review"))
    await school.whisper(school.student, "/export")
    export = school.tg.sent[-1].files[0][2].decode()
    assert holds_no_key(*seen)
    assert "Stripes on zebra" in export
    assert "zqstripes" not in export and '"417' not in export

    await school.say(school.student, "/quiz zebras")
    assert "The answer: 417" in (await school.say(school.student, "1")).text
    guessed = await school.say(school.student, "1")
    assert holds_no_key(guessed, await school.say(school.student, "why"))
    assert "too quick" in guessed.text
    await school.skip(seconds=30)
    assert "The answer: 417" in (await school.say(school.student, "400")).text
    assert "Score: 1 of 3" in (await school.say(school.student, "417")).text


async def test_under_attempt_a_few_letters_do_not_open_a_long_key(school):
    await stock(school, {"question": "Why stripes?", "answer": "They keep biting flies away."})
    await attempt_policy(school)
    for words, shown in [("heat", False), ("they hide the animal in grass", True)]:
        await school.say(school.student, "/quiz zebras")
        assert ("biting flies" in (await school.say(school.student, words)).text) is shown


@pytest.mark.slow
async def test_a_problem_open_in_coaching_keeps_its_key_in_every_chat(school):
    problem = "Solve 2x + 3 = 837"
    await stock(school, {"question": problem, "answer": "417", "analysis": "zqstripes"})
    await school.say(school.student, "/quiz zebras")
    assert "417" in (await school.say(school.student, "5")).text
    coached = await school.whisper(school.student, problem)
    seen = [await school.say(school.student, "/mistakes")]
    for words in ["skip", "6"]:
        await school.say(school.student, "/quiz zebras")
        seen += [await school.say(school.student, words), await school.say(school.student, "why?")]
        assert "working on this one" in seen[-1].text
    assert holds_no_key(*seen)
    await school.press(school.student, coached, "Full solution")
    assert "417" in (await school.say(school.student, "/mistakes")).text


async def test_the_model_is_told_a_key_only_once_its_question_is_marked(school, model):
    await stock(school, CARTS)
    asked = await school.say(school.student, "/quiz zebras 1")
    assert "zqcollisions" not in (before := await look(school, model)).everything
    assert "Key:" not in before.system
    await school.press(school.student, asked, "B")
    model.reply = "It is C, 2 m/s, as the masses add."
    assert "2 m/s" in (await school.say(school.student, "why?")).text
    told = model.answered[-1].system
    assert all(each in told for each in ["1 kg cart", "gave: B", "Key: C. 2 m/s", "zqcollisions"])


@pytest.mark.slow
@pytest.mark.parametrize("place", ["say", "whisper"])
async def test_a_number_after_the_models_own_question_goes_to_the_model(school, model, place):
    await stock(school, CARTS)
    model.reply = "Yes. What is the momentum before?"
    await school.say(school.student, "/help")
    send = getattr(school, place)
    await send(school.student, "/quiz zebras 1")
    await send(school.student, "wait do i add the masses?")
    for number, reply in [("6", "Right, 6 kg·m/s. And the total mass?"), ("3", "Now divide.")]:
        model.reply = reply
        assert reply in (await send(school.student, number)).text
        assert model.answered[-1].last == number
    acts(model, run("answer_prompt", "C"))
    assert "Right: C" in (await send(school.student, "2")).text


@pytest.mark.slow
async def test_the_models_help_gives_no_key_to_an_open_or_skipped_question(school, model):
    await stock(school, CARTS)
    await attempt_policy(school)
    asked = await school.say(school.student, "/quiz zebras 1")
    drafts = iter(["They move at 2 m/s.", "What is conserved?"])
    model.reply = lambda _: next(drafts)
    sent = await school.after(lambda: school.post(school.student, "how do i start"))
    assert "What is conserved?" in sent[-1].text
    assert not any("move at 2" in each.text for each in school.tg.sent)

    await school.press(school.student, asked, "Skip")
    model.reply = "The answer is C."
    for _ in range(4):
        assert "give the quiz question away" in (await school.say(school.student, "why?")).text
    assert "zqcollisions" not in model.answered[-1].everything
    model.reply = "Oranges have vitamin C."
    assert "vitamin C" in (await school.say(school.student, "which vitamin is in oranges")).text


async def test_explaining_one_question_is_no_leak_of_the_next(school, model):
    await stock(school, CARTS, {**CARTS, "question": "Half of 4 m/s?"})
    await school.press(school.student, await school.say(school.student, "/quiz zebras 2"), "A")
    model.reply = "It was C, 2 m/s."
    assert "It was C" in (await school.say(school.student, "why?")).text
