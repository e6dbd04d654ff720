import json

import pytest

from adapters.discord import render as discord
from adapters.messages import Chat, Choices, Outgoing
from adapters.onebot import render as onebot
from adapters.qqbot import render as qqbot
from adapters.telegram import render as telegram
from adapters.text import plain, units
from graph.practice import grading, question_text, quiz_request, selection
from knowledge import bank
from knowledge.exams.sheets import read_sheet
from knowledge.library import SAMPLE
from schedules.progress import mistake_book
from tests.support.fakes.model import Calls
from tests.support.fakes.telegram_markup import parse_html
from tests.support.paths import PUBLIC_DATA

GAOKAO = PUBLIC_DATA / "gaokao/questions.jsonl"
COLOURS = {"A": "red", "B": "green", "C": "blue", "D": "grey"}


async def stock(school, *rows):
    lines = "\n".join(json.dumps({"topic": "zebras", **row}) for row in rows)
    await school.app.services.library.add(lines.encode(), "bank.jsonl", "telegram:-100")


async def seen(school, number):
    return await school.app.services.database.read(mistake_book.seen, f"telegram:{number}")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", ("", None, False)),
        ("limits 3", ("limits", 3, False)),
        ("chapter 3", ("chapter 3", None, False)),
        ("quiz me on momentum, please", ("momentum", None, False)),
        ("give me three questions about the chain rule", ("chain rule", 3, False)),
        ("classical mechanics", ("classical mechanics", None, False)),
        ("考考我导数", ("导数", None, False)),
        ("给我出三道关于牛顿第二定律的题吧", ("牛顿第二定律", 3, False)),
        ("导数１０", ("导数", 10, False)),
        ("quiz the class on limits", ("limits", None, True)),
        ("全班 动量", ("动量", None, True)),
    ],
)
def test_requests(text, wanted):
    assert quiz_request.read(text) == quiz_request.Request(*wanted)


@pytest.mark.slow
async def test_a_button_is_graded_after_a_restart_and_an_expired_one_says_so(school):
    await school.stock(SAMPLE / "Questions.csv", SAMPLE / "题库.csv")
    asked = await school.say(school.student, "/quiz chain rule 1")
    await school.skip(minutes=20)
    await school.start()
    assert "Right" not in str(await school.press(school.classmate, asked, "B"))
    done = await school.press(school.student, asked, "B")
    assert "Right: B" in done.text
    assert "Score: 1 of 1" in done.text
    asked = await school.say(school.student, "/测验 导数")
    assert "第 1 题，共 5 题" in asked.text
    asked = await school.say(school.student, "/测验 动量 1")
    await school.skip(days=2)
    assert "过期" in await school.press(school.student, asked, "C")


async def test_several_answers_are_toggled_or_typed(school):
    await stock(school, {"question": "Which colours?", "options": COLOURS, "answer": "AC"})
    asked = await school.say(school.student, "/quiz zebras")
    for label in ("A", "B", "C", "B", "Submit"):
        asked = await school.press(school.student, asked, label)
    assert "Right: AC" in asked.text
    await school.say(school.student, "/quiz zebras")
    assert "Right" in (await school.say(school.student, "c, a")).text
    asked = await school.say(school.student, "/quiz zebras")
    asked = await school.press(school.student, asked, "A")
    assert "is missing" in (await school.press(school.student, asked, "Submit")).text


def test_a_table_in_a_question_is_shown_as_one():
    stem = r"Which is larger? \begin{tabular}{|c|c|} \hline a & b \\ \hline 1 & 2 \end{tabular}"
    assert "tabular" not in plain(question_text.literal(stem))


@pytest.mark.slow
async def test_typed_answers(school):
    await stock(school, {"question": "What share is striped?", "answer": "1/2"})
    for given, wanted in [
        ("0.5", "Right"),
        ("is it 0.5?", "Right"),
        (r"\frac12", "Right"),
        ("５０％", "Right"),
        ("-1/2", "slip in the calculation"),
        ("3", "Not quite"),
        ("skip", "Skipped"),
        ("stop", "nothing marked"),
        ("/stop", "nothing marked"),
        ("动量是啥啊", "力学.md"),
    ]:
        await school.say(school.student, "/quiz zebras")
        assert wanted in (await school.say(school.student, given)).text, given


async def test_feedback_comes_with_the_next_question_and_seen_ones_come_last(school):
    rows = [{"question": f"Colour {n}?", "options": COLOURS, "answer": "B"} for n in range(3)]
    await stock(school, *rows)
    await school.say(school.student, "/quiz zebras 2")
    second = await school.say(school.student, "a")
    assert "The answer: B. green" in second.text
    assert "Question 2 of 2" in second.text
    assert "Score: 1 of 2" in (await school.press(school.student, second, "B")).text
    before = [message.text for message in school.tg.sent]
    fresh = await school.say(school.student, "/quiz zebras 1")
    (stem,) = [row["question"] for row in rows if row["question"] in fresh.text]
    assert not any(stem in text for text in before)


@pytest.mark.slow
async def test_an_open_answer_is_self_marked_or_judged_by_the_model(school, model_server):
    await stock(school, {"question": "Why stripes?", "answer": "They keep biting flies away."})
    await school.say(school.student, "/quiz zebras")
    key = await school.say(school.student, "insects avoid landing on them")
    assert "biting flies" in key.text
    assert "Score: 1 of 1" in (await school.press(school.student, key, "I had it")).text
    await school.start(**model_server.settings())
    grade = {"comment": "Think of insects.", "correct": False, "cause": "concept"}
    passed_on = Calls(("run", {"what": "answer_prompt", "text": "they hide the animal in grass"}))
    model_server.reply = lambda request: grade if request.wants_json else passed_on
    await school.say(school.student, "/quiz zebras 1")
    judged = await school.say(school.student, "they hide the animal in grass")
    assert "An AI's judgement, which may be wrong: Think of insects." in judged.text


async def test_questions_come_from_the_notes_where_the_bank_has_none(school, model_server):
    assert "______" in (await school.say(school.student, "/quiz momentum")).text
    assert "nothing on “zebras”" in (await school.say(school.student, "/quiz zebras")).text
    await school.start(**model_server.settings())
    for answer, kept in [("Momentum is mass times velocity.", True), ("It is 7 volts.", False)]:
        draft = {"stem": "What is momentum?", "answer": answer, "analysis": "", "passage": 1}
        model_server.reply = {"questions": [{**draft, "wrong": ["Heat", "Charge", "Power"]}]}
        assert (answer in (await school.say(school.student, "/quiz momentum 1")).text) is kept


async def test_a_quiz_is_not_cut_short_by_notes_that_hold_no_question(school):
    lists = "".join(f"# Page {n}\n\nHomework {n}:\n\n" for n in range(20))
    await school.app.services.library.add(lists.encode(), "Diary.md", "telegram:-100")
    assert "Question 1 of 10" in (await school.say(school.student, "/quiz 10")).text


@pytest.mark.parametrize("closed_early", [True, False])
async def test_a_question_for_the_class(school, closed_early):
    await stock(school, {"question": "Which colour?", "options": COLOURS, "answer": "B"})
    assert "Only a tutor" in (await school.say(school.student, "/quiz class")).text
    asked, control = await school.after(lambda: school.post(school.tutor, "/quiz class zebras"))
    await school.press(school.student, control, "Close now")
    wrong = await school.press(school.student, asked, "A")
    assert await school.press(school.classmate, asked, "B") == wrong.replace("A", "B")
    assert "already answered" in await school.press(school.student, asked, "B")
    assert not await seen(school, 1)
    if closed_early:
        tally = await school.press(school.tutor, control, "Close now")
    else:
        (tally,) = await school.skip(minutes=5, seconds=1)
    assert "1 of 2 got it right" in tally.text
    assert "Which colour?" in tally.text
    assert "B. green" in tally.text
    assert await seen(school, 1)
    assert not asked.buttons
    assert not await school.skip(minutes=10)


def test_a_question_keeps_its_formulas_and_no_other_markup():
    assert plain(question_text.literal("a ____ *b* [c](http://d.e) $x^2$")) == (
        "a ____ *b* [c](http://d.e) x²"
    )


@pytest.mark.slow
@pytest.mark.skipif(not GAOKAO.exists(), reason="needs the shared gaokao questions")
def test_gaokao_choices_are_graded_and_fit_every_platform():
    rows = [json.loads(line) for line in GAOKAO.read_text("utf-8").splitlines()]
    rows = [row for row in rows if row["type"] == "choice"]
    graded, reported = 0, []
    for row in rows:
        parsed = read_sheet(json.dumps(row).encode(), "gaokao.jsonl", ())
        entries = [bank.Entry("", "gaokao.jsonl", question) for question in parsed.questions]
        if not entries or not all(entry.gradable for entry in entries):
            assert parsed.problems, row["id"]
            reported.append(f"{row['id']}: {parsed.problems[0]}")
            continue
        keys = row["answer"] if len(entries) > 1 else ["".join(row["answer"])]
        for item, key in zip(map(selection.item_of, entries), keys, strict=True):
            assert grading.of_choice(item, grading.chosen(item, key)).correct, row["id"]
            for other in item["options"].keys() - {key.strip()}:
                assert not grading.of_choice(item, other).correct, row["id"]
            choices = Choices("p1", (*item["options"], "Submit", "Skip", "Stop"), True)
            message = Outgoing(Chat("any", "1"), question_text.question(item), choices=choices)
            for parts, limit, visible in [
                (telegram.to_parts(message), 4096, lambda text: parse_html(text)[0]),
                (discord.to_parts(message), 2000, str),
                (onebot.to_parts(message), 1500, str),
                (qqbot.render(message, 5), 4000, str),
            ]:
                texts = [visible(part.text) for part in parts]
                assert len(parts) <= 4
                assert max(map(units, texts)) <= limit, row["id"]
                assert all(f"{each}." in "".join(texts) for each in item["options"]), row["id"]
                assert parts[-1].choices.options == choices.options
            graded += 1
    print(f"{len(rows)} rows, {graded} questions graded, reported:", *reported, sep="\n")
    assert len(reported) <= 0.03 * len(rows)


def test_a_choice_is_read_through_the_hedging_around_it():
    item = {"options": COLOURS}
    for text in [
        "i think its c",
        "umm c?",
        "c lol",
        "是不是c",
        "应该是Ｃ吧",
        "C选项",
        "is it blue",
    ]:
        assert grading.chosen(item, text) == "C", text
    assert grading.chosen(item, "ok") == ""
    assert grading.unhedged("答案是 3x²吧") == "3x²"


async def test_a_quiz_understands_chat_and_is_no_question_for_a_tutor(school):
    await stock(school, *({"question": f"Half of {n}?", "answer": "2"} for n in "wxyz"))
    await school.say(school.student, "/quiz zebras 4")
    for given, wanted in [
        ("i think its 2", "Right"),
        ("no clue lol", "Not quite"),
        ("pass", "Skipped"),
        ("不想做了", "Score: 1 of 2"),
        ("/tutor", "What would you like to ask"),
    ]:
        assert wanted in (await school.say(school.student, given)).text, given
