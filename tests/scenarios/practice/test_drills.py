"""Drills as a student meets them. The model's words and calls are scripted."""

import json

import pytest

from tests.support.fakes.model import Calls
from tests.support.scripting import acts, look

ABANDON = {"topic": "高考单词", "kind": "spell", "ask": "v. 放弃", "expected": "abandon"}
NECESSARY = {"ask": "adj. 必要的", "expected": "necessary"}
MOON = {"topic": "静夜思", "kind": "recite", "ask": "床前明月光", "expected": "疑是地上霜"}
LOOK_UP = {"ask": "疑是地上霜", "expected": "举头望明月"}


def move(text, **call):
    return Calls(("drill", call), text=text)


@pytest.fixture
def play(school, model):
    """The student writes, and each request gets the next reply. All of them must be asked for."""

    async def play(words, *replies):
        left = list(replies)
        model.requests.clear()
        model.reply = lambda _: left.pop(0) if left else 500
        sent = await school.after(lambda: school.tg.say(school.student, words))
        assert len(model.requests) == len(replies)
        return next(message for message in reversed(sent) if message.text)

    return play


async def book(school):
    return (await school.whisper(school.student, "/mistakes")).text


async def without_model(school):
    school.settings = {name: each for name, each in school.settings.items() if "llm" not in name}
    await school.start()


async def test_a_vocabulary_drill_is_one_call_a_turn_and_code_keeps_the_score(school, model, play):
    first = await play("考我单词 高考3500里的 一个一个来", move("第一个：v. 放弃", **ABANDON))
    assert first.text == "第一个：v. 放弃" and not first.buttons

    second = await play("Abandon.", move("对！adj. 必要的", correct=True, **NECESSARY))
    told = model.requests[-1].system
    assert "Its answer: abandon" in told and "that answer exactly" in told
    assert "A drill is on" in told
    assert second.text == "对！adj. 必要的" and not second.buttons

    hint = await play("给点提示", "n 开头，九个字母。")
    assert hint.text == "n 开头，九个字母。" and not hint.buttons
    await play("neccessary", move("只有一个 c，再写一遍。", correct=False))
    assert "“neccessary” should be “necessary”" in model.requests[-1].system
    last = await play(
        "it is necessary, and i want to stop", move("对了，下次见！", correct=True, kind="end")
    )
    assert "1" in last.text and "2" in last.text and "/复习 里再出现：necessary" in last.text

    kept = await book(school)
    assert "必要的" in kept and "neccessary" in kept and "放弃" not in kept
    assert "A drill is on" not in (await look(school, model, private=True)).system


async def test_code_overrules_the_model_on_a_line_and_names_the_characters(school, model, play):
    await play("抽我默写静夜思", move("床前明月光，下一句？", **MOON))
    praise = move("全对！下一句？", correct=True, **LOOK_UP)
    reply = await play("疑似地上霜", praise, move("是“是”。下一句？", correct=False, **LOOK_UP))
    assert "“似” should be “是”" in model.requests[-1].system and reply.text == "是“是”。下一句？"

    stubborn = move("全对！", correct=True, kind="end")
    reply = await play("举头望月", stubborn, stubborn)
    assert "漏了“明”" in reply.text and "举头望明月" in reply.text
    assert "（2 题）" in await book(school)


async def test_a_model_that_forgets_its_call_costs_the_student_no_false_miss(school, model, play):
    await play("抽我默写静夜思", move("床前明月光，下一句？", **MOON))
    await play("疑似地上霜", "应该是“疑是地上霜”。再下一句？")
    reply = await play("举头望明月", move("对！", correct=True, kind="end"))
    assert "❌" not in reply.text
    assert "疑似地上霜" in (kept := await book(school)) and "举头" not in kept


async def test_a_question_in_the_middle_ends_the_drill_and_is_answered(school, model, play):
    await play("spelling test pls", move("To give up?", **ABANDON))
    await play("abandon", move("Yes. Needed?", correct=True, **NECESSARY))
    await school.say(school.student, "/help")
    acts(model, ("drill", {"kind": "end"}), text="Momentum is mass times velocity. [S1]")
    reply = await school.whisper(school.student, "forget words, what is momentum in mechanics?")
    assert "Mechanics.md" in reply.text and "1 of 1" in reply.text


async def test_a_right_answer_is_never_a_miss(school, model, play):
    await play("spelling test pls", move("To give up?", **ABANDON))
    wrong = move("No.", correct=False)
    assert "Right: abandon" in (await play("is it abandon?", wrong, wrong)).text
    await play("next", move("Hue?", ask="hue", expected="colour"))
    await play("color", move("Yes, in America.", expected="color", correct=True))
    await play("next", move("To start?", ask="to start", expected="begin"))
    await play("commence", move("That works too.", correct=True))
    assert "3 of 3" in (await play("/stop")).text
    assert "empty" in await book(school)


async def test_the_reply_that_asks_does_not_show_the_answer(school, model, play):
    leaky = move("Spell “Abandon”, to give up.", **ABANDON | {"ask": "abandon: to give up"})
    assert (await play("test my spelling", leaky, move("To give up?", **ABANDON))).text == (
        "To give up?"
    )
    assert (await play("again", leaky, leaky)).text == "Spell “＿＿”, to give up."
    choice = {"kind": "quiz", "ask": "affect or effect? It had no ___.", "expected": "effect"}
    assert "affect or effect" in (await play("other", move(choice["ask"], **choice))).text


async def test_dictation_is_spoken_where_there_is_a_voice(school, model, play):
    word = move("请听第一个词。", **ABANDON | {"kind": "listen"})
    assert "给你一个提示：v. 放弃" in (await play("给我听写", word)).text
    await school.start(**model.settings("tts"))
    before = len(school.tg.sent)
    await play("再读一遍", word)
    sent = school.tg.sent[before:]
    assert [file[2] for message in sent for file in message.files] == [b"ID3abandon"]
    assert not any("abandon" in message.text or "提示" in message.text for message in sent)


async def test_what_was_missed_is_reviewed_with_no_model(school, model, play):
    await play("quiz me on words", move("v. 放弃?", **ABANDON | {"topic": "Words: abandon, brief"}))
    meaning = {"topic": "Words", "kind": "quiz", "ask": "despair", "expected": "n. 绝望；失望"}
    await play("no idea", move("It's abandon. And despair?", correct=False, **meaning))
    await play("修理", move("That is repair. 床前明月光?", correct=False, **MOON))
    await play("idk", move("It is 疑是地上霜.", correct=False, kind="end"))
    assert "brief" not in await book(school)
    await without_model(school)
    await school.skip(days=1)
    assert "有 3 个到期了" in (await school.whisper(school.student, "/听写")).text
    assert "3 due" in (await school.whisper(school.student, "quiz me on French words")).text

    replies = [(await school.whisper(school.student, "/review")).text]
    for answer in ("abandon", "绝望", "疑是地下霜"):
        replies.append((await school.whisper(school.student, answer)).text)
    assert "starts with “a”" in replies[0] and "abandon" not in replies[0]
    assert "Right" in replies[1] and "What does it mean?" in replies[1]
    assert "Right" in replies[2] and "静夜思" in replies[2]
    assert "“下” should be “上”" in replies[3] and "2 of 3" in replies[3]


async def test_a_due_word_comes_back_in_a_later_drill_and_counts_as_reviewed(school, model, play):
    word = {"topic": "单词", "kind": "quiz", "expected": "放弃"}
    await play("考我单词", move("abandon?", ask="abandon 是什么意思？", **word))
    await play("丰富", move("是“放弃”。", correct=False, kind="end"))
    await school.skip(days=1)
    await play("再考我单词", move("brief?", **word | {"ask": "brief", "expected": "简短的"}))
    await play("简短的", move("对。abandon?", correct=True, ask="abandon (v.)", expected="放弃"))
    assert "Due again, quiz, 单词. ask: abandon 是什么意思？" in model.requests[-1].system
    await play("放弃", move("对！", correct=True, kind="end"))
    assert "今天没有要复习" in (await school.whisper(school.student, "/review")).text


@pytest.mark.slow
async def test_the_record_outlasts_the_history_and_a_restart(school, model, play):
    for number, letter in enumerate("abcdefghijklmn"):
        item = {"topic": "words", "kind": "spell", "ask": f"clue {number}", "expected": letter * 5}
        await play(chr(ord(letter) - 1) * 5 if number else "drill me", move("Next.", **item))
    await school.start()
    seen = await look(school, model, private=True)
    assert "aaaaa | bbbbb" in seen.system and "13 of 13" in seen.system
    assert "drill me" not in seen.everything
    assert "Drill on" not in (await look(school, model)).system
    await school.whisper(school.student, "/new")
    assert "Drill on" not in (await look(school, model, private=True)).system


async def test_a_role_play_is_plain_talk_and_keeps_a_missed_phrase(school, model, play):
    await play("be a waiter, i want to practise", move("Hello!", kind="roleplay", topic="Café"))
    line = "Certainly. The soup of the day is tomato, and it comes with warm bread."
    reply = await play("What is the soup of the day, and what does it come with, please?", line)
    assert reply.text == line and not reply.buttons
    phrase = {"ask": "Ask to pay", "expected": "Could I have the bill?", "correct": False}
    await play(
        "give me the money paper", move("(Say: Could I have the bill?) Of course.", **phrase)
    )
    assert "Could I have the bill?" in await book(school)


async def test_stop_ends_a_drill_unless_it_is_the_answer(school, model, play):
    await play("考我单词", move("cease?", topic="单词", ask="cease", expected="停止"))
    assert (await play("停止", move("对！", correct=True))).text == "对！"
    assert "1" in (await play("/停止")).text
    assert "Drill on" not in (await look(school, model, private=True)).system


async def test_an_answer_is_marked_even_if_the_model_goes_away(school, model, play):
    await play("test my spelling", move("To give up?", **ABANDON))
    model.reply = 500
    reply = (await school.whisper(school.student, "abondon")).text
    assert "“abondon” should be “abandon”" in reply and "not answering" in reply
    assert "abondon" in await book(school)


async def test_a_quiz_on_what_the_class_lacks_becomes_a_drill(school, model, play):
    first = move("v. 放弃？", **ABANDON)
    assert (await play("/考考我 英语单词", first)).text == "v. 放弃？"
    assert "英语单词" in model.requests[-1].last
    lacking = Calls(("quiz", {"topic": "英语单词"}), text="测验马上开始。")
    assert (await play("考考我英语单词", lacking, first)).text == "v. 放弃？"
    assert "drill" in model.requests[-1].results[0]


async def test_a_drill_and_a_problem_are_both_open(school, model, play):
    acts(model, ("coach", {"problem": "Solve 3x + 5 = 26"}), text="What would you undo first?")
    await school.whisper(school.student, "Solve 3x + 5 = 26")
    sums = {"topic": "Tables", "kind": "quiz", "ask": "What is 3 × 4?", "expected": "12"}
    await play("do my times tables first", move("What is 3 × 4?", **sums))
    reply = await play("12", move("Yes! 5 × 8?", correct=True, ask="5 × 8?", expected="40"))
    assert reply.text == "Yes! 5 × 8?" and not reply.buttons
    solved = Calls(("coach", {"attempt": "x = 7", "verdict": "right"}), text="Right, x = 7.")
    assert "Right, x = 7." in (await play("back to the equation, x = 7", solved)).text
    last = await play("and 5 × 8 is 40", move("Yes.", correct=True, kind="end"))
    assert "2 of 2" in last.text and "empty" in await book(school)


async def test_a_drill_is_exported_and_forgotten(school, model, play):
    await play("drill me", move("To give up?", **ABANDON))
    sent = await school.after(lambda: school.tg.say(school.student, "/export"))
    [data] = [file[2] for message in sent for file in message.files if file[1].endswith(".json")]
    assert "abandon" in json.dumps(json.loads(data))
    await school.whisper(school.student, "/forget")
    await school.whisper(school.student, "Confirm")
    assert "abandon" not in (await look(school, model, private=True)).everything


async def test_a_model_with_no_tools_leads_a_drill_by_itself(school, model):
    model.refuses, model.reply = {"tools"}, "第一个：abandon?"
    for _ in range(2):
        assert "abandon?" in (await school.whisper(school.student, "考考我英语单词")).text
