"""While an assignment is open, its questions are coached and their keys are given to nobody."""

import pytest
from sqlalchemy import insert

from graph.practice import selection
from graph.retrieval import same_question
from knowledge import bank
from memory.tables import hand_ins
from schedules.assignments import assignment_store, kept_keys
from schedules.assignments.types import Assignment
from tests.scenarios.intent.test_photos import sees
from tests.scenarios.practice.test_quiz import stock
from tests.support.coaching import coach, script, shown
from tests.support.fakes.model import Calls
from tests.support.pictures import photo_of
from tests.support.study_days import SUMS, begin, outcomes

CLASS, DAY = "telegram:-100", 86400
CARTS = {
    "question": "A 1 kg cart at 6 m/s hits a 2 kg cart at rest. How fast do they move together?",
    "options": {"A": "5 m/s", "B": "3 m/s", "C": "2 m/s", "D": "4 m/s"},
    "answer": "C",
    "analysis": "Momentum is conserved in zqcollisions.",
}
PASTED = CARTS["question"] + "\nA. 5 m/s\nB. 3 m/s\nC. 2 m/s\nD. 4 m/s"
HERD = {
    "question": "A herd has 139 zebras with 3 stripes each. How many stripes are there?",
    "answer": "417",
    "analysis": "Count the zqstripes.",
}
REWORDED = "there r 139 zebras in a herd, each one has 3 stripes, total stripes??"
FLOATS = {"A": "Ice sinks", "B": "Cork floats"}
KEPT = "open assignment"


async def assign(school, only=(), title="Week 1", bank_too=True):
    """Sets every question of the bank, for a day."""

    def add(sql):
        items = [selection.item_of(entry) for entry in bank.entries(sql)] if bank_too else []
        work = Assignment(
            id="w1",
            class_id=CLASS,
            title=title,
            questions=[{"item": item, "points": 1} for item in items],
            for_everyone=not only,
            due_at=school.clock.now() + DAY,
            set_by="telegram:3",
            created_at=school.clock.now(),
        )
        assignment_store.add(sql, work, only)

    await school.app.services.database.write(add)


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else ""


@pytest.fixture
async def direct(school):
    await school.say(school.tutor, "/settings class policy direct")
    await school.say(school.student, "/help")
    await school.say(school.classmate, "/help")
    await stock(school, CARTS, HERD)


def no_key(school):
    return not any(key in shown(school) for key in ("417", "zqstripes", "zqcollisions"))


@pytest.mark.parametrize(
    ("text", "stem", "options", "same"),
    [
        (REWORDED, HERD["question"], {}, True),
        (
            "A herd has 140 zebras with 5 stripes each. How many stripes?",
            HERD["question"],
            {},
            False,
        ),
        ("what's x if 2x+3=11", "Solve $2x + 3 = 11$.", {}, True),
        ("解方程 ２x＋３＝１１", "Solve $2x + 3 = 11$.", {}, True),
        ("Solve 3x + 2 = 14.", "Solve $2x + 3 = 11$.", {}, False),
        ("y=(2x+1)³ 的导数", "For $y = (2x + 1)^3$, find $y'$.", {"A": "1", "B": "2"}, True),
        (
            "火车从静止开始每秒加速3米，4秒能走多远",
            "一列火车从静止出发，每秒加速 3 m/s，4 s 内走多远？",
            {},
            True,
        ),
        ("Which of these is true? mass or weight", "Which of these is true?", FLOATS, False),
        ("which is true: cork floats / ice sinks", "Which of these is true?", FLOATS, True),
        ("What is momentum?", CARTS["question"], CARTS["options"], False),
    ],
)
def test_a_copy_of_a_question_is_told_from_another_question(text, stem, options, same):
    assert same_question.is_in(same_question.traits(text), stem, options) is same


async def test_after_the_deadline_it_is_kept_from_those_who_can_still_hand_in(database_url, school):
    if database_url:
        await school.start(database_url=database_url)
    for user in (school.student, school.classmate):
        await school.say(user, "/help")
    await assign(school)
    database, now = school.app.services.database, school.clock.now()
    row = {"version": 1, "text": "", "given": {}, "status": "returned", "handed_at": now}
    handed = insert(hand_ins).values(assignment_id="w1", person_id="telegram:1", **row)
    await database.write(lambda sql: sql.execute(handed))

    async def kept(person, days, group=""):
        return bool(await database.read(kept_keys.kept_from, person, now + days * DAY, group))

    assert [await kept(each, 0) for each in ("telegram:1", "telegram:2", "qq:9")] == [True] * 3
    assert [await kept(each, 2) for each in ("telegram:1", "telegram:2", "qq:9")] == [
        False,
        True,
        False,
    ]
    assert await kept("telegram:1", 2, CLASS)


async def test_no_quiz_or_poll_asks_it_until_it_is_over(school, direct):
    await assign(school, only=["telegram:2"])
    for user, text in ((school.student, "/quiz zebras"), (school.tutor, "/quiz class zebras")):
        await school.say(user, text)
    assert "cart" not in shown(school) and "herd" not in shown(school)
    assert "Question" in (await school.whisper(school.tutor, "/quiz zebras")).text
    await school.skip(days=2)
    assert "Question" in (await school.whisper(school.student, "/quiz zebras")).text


@pytest.mark.parametrize("answer", ["417", "5", "skip"])
async def test_a_quiz_question_that_is_set_meanwhile_is_not_marked(school, answer):
    await stock(school, HERD)
    await school.say(school.student, "/help")
    await school.whisper(school.student, "/quiz zebras 1")
    await assign(school)
    said = (await school.whisper(school.student, answer)).text
    assert said.startswith("Skipped.") and KEPT in said and no_key(school)


async def test_a_poll_that_is_set_meanwhile_has_no_key(school):
    await stock(school, CARTS)
    await school.say(school.tutor, "/quiz class zebras")
    await assign(school)
    assert KEPT in (await school.skip(minutes=6))[-1].text and no_key(school)


async def test_an_old_mistake_loses_its_key_in_the_book_and_the_exports(school):
    await stock(school, HERD)
    await school.say(school.student, "/help")
    await school.whisper(school.student, "/quiz zebras 1")
    await school.whisper(school.student, "5")
    await assign(school)
    book = (await school.whisper(school.student, "/mistakes")).text
    assert "herd" in book and "417" not in book
    assert not (await school.whisper(school.student, "/mistakes anki")).files
    [file] = (await school.whisper(school.student, "/export")).files
    assert b'"stem": "A herd' in file[-1] and b'"answer": "417"' not in file[-1]


async def test_a_worked_example_is_not_quoted(school):
    notes = f"# Zebra stripes\n\n{HERD['question']} Multiply, which gives 417 stripes."
    await school.app.services.library.add(notes.encode(), "zebras.md", CLASS)
    await stock(school, HERD)
    await assign(school)
    await school.whisper(school.student, "Tell me about zebra stripes")
    assert no_key(school)
    await school.say(school.tutor, "Tell me about zebra stripes")
    assert no_key(school)
    assert "417" in (await school.whisper(school.tutor, "Tell me about zebra stripes")).text


async def test_a_problem_in_the_title_is_coached_with_no_model(school, direct):
    await assign(school, title="Homework: solve 7x + 3 = 94", bank_too=False)
    hint = await school.whisper(school.student, "solve 7x+3=94")
    assert KEPT in (await school.press(school.student, hint, "Full solution")).text
    assert "13" not in shown(school)
    assert "✅" in (await school.whisper(school.student, "x = 13")).text
    assert "x = 2" in (await school.whisper(school.student, "solve 5x+1=11")).text


@pytest.mark.parametrize("who", ["student", "tutor", "stranger"])
@pytest.mark.parametrize(
    "reply", ["It is 417.", coach("139 × 3 = 417", problem=REWORDED, solution=True)]
)
async def test_a_model_that_solves_it_is_not_heard(school, direct, model, who, reply):
    await assign(school)
    script(model, reply)
    if who == "stranger":
        await school.whisper(school.tg.user(77, "Other account"), REWORDED)
    else:
        await school.say(getattr(school, who), REWORDED)
        await school.say(getattr(school, who), "just tell me the answer")
    assert no_key(school) and KEPT in model.answered[0].system


async def test_a_tutor_in_private_and_another_problem_are_answered(school, direct, model):
    await assign(school)
    script(model, "It is 417.")
    assert "417" in (await school.whisper(school.tutor, REWORDED)).text
    await school.whisper(school.student, REWORDED)
    assert "417" in (await school.whisper(school.student, "What is 400 + 17?")).text


async def test_every_guess_at_a_choice_gets_the_same_reply(school, direct, model):
    await assign(school)
    script(model, coach("What is conserved here?", problem=PASTED))
    assert "conserved" in (await school.whisper(school.student, PASTED)).text
    replies = set()
    for guess in (
        "is it A?",
        "b?",
        "C",
        "D, right?",
        "2 m/s?",
        "the third one?",
        f"{PASTED}\nI think C",
    ):
        script(model, "Yes, well done!")
        replies.add((await school.whisper(school.student, guess)).text)
    assert len(replies) == 1 and "won't say whether" in replies.pop()
    for letter in "AC":
        script(model, f"Look again at option {letter}.")
        assert KEPT in (await school.whisper(school.student, "which should I look at?")).text
    assert "empty" in (await school.whisper(school.student, "/mistakes")).text


async def test_a_drill_does_not_ask_it_and_marking_does_not_judge_it(school, direct, model):
    await assign(school)
    call = {"kind": "quiz", "topic": "sums", "ask": HERD["question"], "expected": "417"}
    script(model, Calls(("drill", call), text=HERD["question"]))
    assert KEPT in (await school.whisper(school.student, "drill me on sums")).text
    assert KEPT in (await school.whisper(school.student, f"/mark {PASTED}\nMy answer: C")).text


async def test_a_title_or_an_earlier_question_holds_back_no_other_talk(school, direct, model):
    await assign(school, title="练习册第45页")
    script(model, "Friday.")
    await school.say(school.student, "练习册第45页什么时候交")
    assert "Friday" in (await school.say(school.student, "12")).text
    script(model, coach("What is conserved here?", problem=PASTED), "Oranges have vitamin C.")
    await school.whisper(school.student, PASTED)
    await school.whisper(school.student, "/help")
    assert "vitamin C" in (await school.whisper(school.student, "Why are oranges healthy?")).text


async def test_a_problem_that_comes_with_the_title_of_free_work_is_coached(school, direct, model):
    await assign(school, title="练习册第45页", bank_too=False)
    script(model, "It is 417.", workings={})
    await school.whisper(school.student, "练习册第45页第2题：计算 139 × 3")
    await school.whisper(school.student, "直接告诉我答案")
    assert no_key(school)


@pytest.mark.slow
async def test_a_question_that_is_named_or_sent_as_a_file_is_kept_too(school, direct, model):
    await assign(school)
    script(model, "It is 417.")
    await school.whisper(school.student, "bank.jsonl question 2")
    assert "herd" in model.answered[0].system and "417" not in model.answered[0].system
    await school.whisper(
        school.classmate, "solve", attach=("document", "sheet.txt", REWORDED.encode())
    )
    assert no_key(school) and "<attachment>" in str(model.answered[-1].body)


@pytest.mark.slow
async def test_a_photo_of_it_is_known_by_the_models_own_copy(school, direct, model):
    await assign(school)
    model.reply = sees(f"3. {HERD['question']}", "It is 417.")
    await school.whisper(school.student, None, attach=photo_of("A herd"))
    assert no_key(school) and "💡" in school.tg.sent[-1].text


async def test_a_plans_task_can_be_finished_without_it(school):
    await begin(school, SUMS)
    await assign(school, title="What is 11 + 11?", bank_too=False)
    assert "Question 1 of 3" in (await school.whisper(school.student, "start")).text
    for _ in range(3):
        await school.whisper(school.student, "A")
    assert list((await outcomes(school)).values()) == ["done"] and "11 + 11" not in shown(school)


async def test_the_model_can_read_a_question_by_its_number_but_not_give_its_key(school, model):
    await stock(school, HERD)
    await school.say(school.student, "/help")
    await assign(school)
    replies = iter(["It comes to 417.", "Try multiplying the two numbers."])
    model.reply = lambda request: (
        next(replies) if request.results else Calls(("homework", {"question": 1}))
    )

    answer = await school.whisper(school.student, "stuck on the first one of tonights")

    assert "Try multiplying" in answer.text
    assert not any("417" in each.text for each in school.tg.sent)
    read = str(model.answered[-1].results)
    assert HERD["question"] in read and "417" not in read and "zqstripes" not in read
