"""Answers that are judged after they are sent."""

import asyncio
import json

import pytest

from tests.support.fakes.model import HANG
from tests.support.waiting import until

QUESTION = "What is the capital of Australia?"
WRONG = "The capital of Australia is Sydney."
RIGHT = "The capital of Australia is Canberra."
FAILED = {
    "problems": ["It is Canberra."],
    "correct": False,
    "what_changed": "It is Canberra, not the largest city.",
    "correction": RIGHT,
}
NOTICE = "✏️ Correction: my answer had a mistake. It is Canberra, not the largest city."


@pytest.fixture
def mistaken(model):
    model.reply, model.ruling = WRONG, FAILED
    return model


async def test_a_wrong_answer_is_corrected_in_place_and_keeps_its_buttons(school, mistaken):
    [shown] = await school.after(lambda: school.post(school.student, QUESTION))
    assert shown.text == f"{NOTICE}\n\n{RIGHT}"
    assert (len(mistaken.requests), len(mistaken.judged)) == (1, 1)
    assert "clear" in (await school.press(school.student, shown, "👎 Not helpful")).text


async def test_the_model_sees_the_correction_and_not_the_mistake(school, mistaken):
    await school.say(school.student, QUESTION)
    mistaken.reply = "Any time."
    await school.say(school.student, "thanks")
    seen = mistaken.requests[-1].everything
    assert (RIGHT in seen, "had a mistake" in seen, "Sydney" in seen) == (True, True, False)


async def test_a_correction_that_lands_during_the_next_turn_is_not_lost_from_redis(
    school, mistaken, redis_server
):
    await school.start(redis_url=redis_server.url)
    next_began, corrected = asyncio.Event(), asyncio.Event()

    async def ruling(_):
        await next_began.wait()
        return FAILED

    async def reply(request):
        if request.last == "thanks":
            next_began.set()
            await corrected.wait()
        return WRONG if request.last == QUESTION else "Any time."

    mistaken.reply, mistaken.ruling = reply, ruling
    school.post(school.student, QUESTION)
    school.post(school.student, "thanks")
    await until(lambda: any("Canberra" in each.text for each in school.tg.sent))
    await school.after(corrected.set)
    await school.say(school.student, "bye")
    assert "Sydney" not in mistaken.requests[-1].everything


async def test_a_student_who_has_gone_on_is_told_of_the_edit(school, mistaken):
    release = asyncio.Event()

    async def late(_):
        await release.wait()
        return FAILED

    mistaken.ruling = late
    school.post(school.student, QUESTION)
    first = await school.tg.wait_for("Sydney")
    mistaken.reply = "Any time."
    school.post(school.student, "thanks")
    await school.tg.wait_for("Any time")
    [told] = await school.after(release.set)
    assert told.text == f"I have changed one of my answers above.\n{NOTICE}"
    assert first.text.endswith(RIGHT)


async def test_an_answer_of_several_messages_gets_a_follow_up(school, mistaken):
    mistaken.reply = f"{'It is a large country. ' * 200}{WRONG}"
    *answer, follow_up = await school.after(lambda: school.post(school.student, QUESTION))
    assert answer[-1].text.endswith(WRONG)
    assert follow_up.text == f"{NOTICE}\n\n{RIGHT}"


async def test_a_correction_is_in_the_students_language_and_cites_its_own_source(school, model):
    model.reply = "动量是质量与加速度的乘积。"
    right = "动量是质量与速度的乘积。"
    model.ruling = FAILED | {"what_changed": "应该是速度。", "correction": f"{right}[S1][S9]"}
    shown = await school.say(school.student, "什么是动量？")
    assert shown.text.startswith(f"✏️ 更正：我刚才的回答有错。应该是速度。\n\n{right}\n\n📖 出处")


@pytest.mark.parametrize("correction", ["", "Add them: 2 + 2 = 5.", "<sent>Done</sent>"])
async def test_an_answer_is_withdrawn_if_its_correction_is_no_good(school, mistaken, correction):
    mistaken.ruling = FAILED | {"correction": correction}
    shown = await school.say(school.student, QUESTION)
    assert "please don't rely on it" in shown.text
    assert "Sydney" not in shown.text


async def test_a_correction_does_not_give_an_open_problem_away(school, model):
    model.reply = "What could you take from both sides?"
    await school.say(school.student, "Solve 2x + 3 = 17")
    model.reply = "An inverse operation repeats the first one. " * 30
    model.ruling = FAILED | {"correction": "It undoes it, so here x = 7."}
    shown = await school.say(school.student, "What is an inverse operation?")
    assert "don't rely on it" in shown.text
    assert "7" not in shown.text


@pytest.mark.parametrize("ruling", [500, "Looks fine to me!", {"correct": True}])
async def test_an_answer_stays_if_the_judge_passes_it_or_gives_no_ruling(school, model, ruling):
    model.reply, model.ruling = RIGHT, ruling
    [shown] = await school.after(lambda: school.post(school.student, QUESTION))
    assert (shown.text, bool(model.judged)) == (RIGHT, True)


@pytest.mark.parametrize(
    "ruling",
    [
        {"problems": "It is Canberra.", "correction": RIGHT},
        {"problems": [{"error": "Sydney"}], "correct": "false", "correction": RIGHT},
        f"Here you are:\n```json\n{json.dumps(FAILED)}\n```",
    ],
)
async def test_an_untidy_ruling_costs_no_second_call(school, mistaken, ruling):
    mistaken.ruling = ruling
    assert (await school.say(school.student, QUESTION)).text.endswith(RIGHT)
    assert len(mistaken.judged) == 1


async def test_the_judge_sees_the_conversation(school, model):
    model.reply = RIGHT
    await school.say(school.student, QUESTION)
    model.reply = "It was founded in 1913."
    await school.say(school.student, "when was it founded")
    case = json.loads(model.judged[-1].last)
    assert case["conversation"] == [{"student": QUESTION}, {"tutor": RIGHT}]
    assert (case["question"], case["answer"]) == ("when was it founded", model.reply)


async def test_only_what_has_substance_is_judged(school, model):
    story = "Put the cell in strong salt water, weigh it each minute, and plot the weights. " * 4
    for said, reply, judged in [
        ("hi, how are you", "Very well, thank you. I have been ready since 6.", False),
        ("im so stressed about everything", "That sounds really hard to carry. " * 9, False),
        ("plan an experiment to test osmosis", story, True),
        ("How do plants feed?", "Good one. What do you think leaves are for?", False),
        ("they catch light", "Yes, exactly, leaves catch light. Well done!", False),
        ("make it harder", story, True),
        ("draw it for me", "I can't see which one you mean, and I'd hate to guess. Which?", False),
        ("Why do leaves need light?", f"{story}What does the salt do?", True),
        ("salt pulls water out", f"Just so. {story}", False),
        ("Why do cells burst?", f"{story}Clear?", True),
        ("tell me about volcanoes", story, True),
        ("辛亥革命是哪年", "1911年。", True),
        ("所以是清朝末年对吧", "对，完全正确！", False),
    ]:
        model.reply, model.judged = reply, []
        await school.say(school.student, said)
        assert bool(model.judged) == judged, said


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("why cant i add tops and bottoms", "Adding tops and bottoms would give ½ + ½ = 2/4."),
        ("分数相加为什么不能分子加分子", r"那样就成了 $\frac12+\frac12=\frac24$，和一半一样多。"),
        ("i did 7x8 is 54", "You wrote $7 \\times 8 = 54$. Count it again."),
    ],
)
async def test_a_false_sum_shown_on_purpose_waits_for_no_judge(school, model, said, reply):
    model.reply, model.ruling = reply, HANG
    school.post(school.student, said)
    await until(lambda: school.tg.sent)
    assert len(model.requests) == 1
    assert "not sure" not in school.tg.sent[0].text


async def test_an_answer_that_cites_an_unrelated_passage_has_no_source_line(school, model):
    model.reply = (
        "The second discount comes off the reduced price, so it saves fewer dollars than it "
        "seems to on the jacket. [S1]"
    )
    shown = await school.say(school.student, "why isnt newton's second discount the same")
    assert "Newton" in model.requests[0].system
    assert "📖" not in shown.text


PROBLEM = "A train goes 180 km in 3 hours. How far does it go in 5 hours at that speed?"
SOLVED = "It goes 60 km each hour, so in 5 hours it goes 300 km."


@pytest.fixture
async def direct(school, model):
    await school.say(school.tutor, "/settings class policy direct")
    return model


async def test_a_solution_is_judged_before_it_is_sent_and_written_again(school, direct):
    def reply(request):
        if request.wants_json:
            return {"correct": "360" not in request.last, "problems": ["It is 5 hours, not 6."]}
        return SOLVED if "not 6" in request.system else SOLVED.replace("300", "360")

    direct.reply = reply
    [shown] = await school.after(lambda: school.post(school.student, PROBLEM))
    assert (shown.text, len(direct.requests), direct.judged) == (SOLVED, 4, [])


async def test_a_solution_that_no_judge_saw_says_so(school, direct):
    direct.reply = lambda request: 500 if request.wants_json else SOLVED
    shown = await school.say(school.student, PROBLEM)
    assert shown.text == f"{SOLVED}\n\n❔ I could not check this answer."


async def test_a_question_about_a_problem_is_no_solution(school, direct):
    direct.reply = "Before I work it out, does the train stop on the way?"
    assert (await school.say(school.student, PROBLEM)).text == direct.reply
    assert len(direct.requests + direct.judged) == 1


async def test_short_coaching_moves_cost_no_judge(school, model):
    model.reply = "What could you take from both sides?"
    await school.say(school.student, "Solve 2x + 3 = 17")
    model.reply = "Right, taking 3 from both sides leaves 2x = 14. What undoes the doubling?"
    await school.say(school.student, "2x = 14")
    assert (len(model.answered), model.judged) == (2, [])
