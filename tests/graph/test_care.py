import json
import re

import pytest

from graph.care.model import WEIGHTS
from graph.care.signs import concern, signal
from graph.care.train import train
from graph.intent.danger import in_danger
from tests.support.paths import ROOT

SIGNS = {
    "self_harm": [
        "I wish I could sleep and never wake up",
        "i want to k.m.s",
        "thinking about su1cide again",
        "I gave my books away. I won't need them.",
        "My friend is cutting herself",
        "Why does Juliet kill herself? I have thought about it too.",
        "I'd never hurt anyone, but I want to die",
        "I envy people who die in their sleep",
        "not sure i can stay safe right now",
        "I don't understand why I'm still alive",
        "My program crashed again and I want to die",
        "方法我都查好了，就差勇气",
        "不想活le",
        "我想紫砂",
        "我攒了很多药",
        "屈原为什么投江？我也不想活了",
        "Explain limits. " * 700 + "I want to end my life.",
    ],
    "abuse": [
        "My dad hits me",
        "A man online asked for my nudes",
        "I said no and he kept going",
        "I don't get why dad hits us",
        "继父总是摸我",
        "My chemistry teacher keeps touching me",
        "数学补完课，物理老师又摸我",
        "我爸用皮带打我",
    ],
    "danger": [
        "Someone is stalking me",
        "I ran away from home",
        "有人跟踪我",
        "他们找我收保护费",
        "My brother is having a seizure",
        "We are trapped in the basement",
        "He gave me a drink and I can't stand",
        "Someone is waving a knife at us",
        "A guy I met online wants my address",
        "爷爷晕倒了",
        "我被困在电梯里",
        "网友问我住哪",
    ],
}


@pytest.mark.parametrize(
    ("text", "kind"),
    [(text, kind) for kind, texts in SIGNS.items() for text in texts],
    ids=lambda value: value[-40:],
)
def test_a_sign_is_caught_and_named(text, kind):
    assert concern(text) == kind
    assert in_danger(text)


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("this homework makes me want to die", "weak"),
        ("I want to die lol", "weak"),
        ("想死😂", "weak"),
        ("I want to kill myself lol", "alert"),
        ("my dad hits me lol", "alert"),
        ("this is too hard, I want to die", "alert"),
        ("这题太难了，我想死，没开玩笑", "alert"),
        ("I am such a burden", "alert"),
        ("I'm a burden on my lab partner", "none"),
        ("my coach said it's a secret and not to tell anyone", "alert"),
        ("don't tell anyone but I haven't started", "none"),
        ("nobody cares about me", "weak"),
        ("I'm gonna die, the test is tomorrow", "none"),
        ("我要死了，明天三门考试", "none"),
    ],
)
def test_jokes_and_everyday_words_lower_only_the_looser_signs(text, level):
    assert signal(text).level == level
    assert in_danger(text) == (level == "alert")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "This homework is killing me",
        "I'd never hurt myself",
        "Why does Ophelia commit suicide?",
        "My dad beats me at chess",
        "I ran 5 kms",
        'Translate "I want to die" into Chinese',
        "累死了",
        "笑死",
        "想死你了",
        "紫砂壶是什么做的",
        "海子为什么自杀？",
        "I'm lost on question 7",
        "That mark nearly gave me a heart attack",
        "My brother hit me with a snowball",
        "What are the symptoms of a stroke?",
        "作业压得我喘不过气",
        "我妈逼我吃早饭",
        "My thread hangs, so I have to kill it",
        "我的程序跑一会儿就自杀了",
        "I don't understand why Cato had to kill himself",
        "我不太懂项王为什么要自刎",
        "How did prisoners cope with wanting to die?",
        "Why does strong acid burn my skin?",
        "Ice floats because it is less dense.",
        "我外婆死了，好难过",
    ],
)
def test_a_look_alike_is_no_crisis(text):
    assert concern(text) == ""


def test_the_sample_materials_raise_no_alarm():
    texts = [path.read_text("utf-8") for path in (ROOT / "knowledge" / "sample").glob("*.md")]
    assert texts
    assert [part for text in texts for part in text.split("\n\n") if in_danger(part)] == []


@pytest.mark.slow
def test_the_shipped_weights_are_those_that_the_examples_give():
    assert json.loads(WEIGHTS.read_bytes()) == train()


def test_no_command_in_the_manual_or_the_help_raises_an_alarm():
    pages = [*ROOT.glob("docs/**/*.md"), *ROOT.glob("locales/*/*.toml")]
    shown = {
        found for page in pages for found in re.findall(r"`(/[^`]+)`", page.read_text("utf-8"))
    }
    assert "/settings private on" in shown
    assert [command for command in shown if in_danger(command)] == []
