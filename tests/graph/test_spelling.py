import pytest

from graph.practice import spelling
from graph.texts import Texts

SONNET = "Shall I compare thee to a summer's day?"


@pytest.mark.parametrize(
    ("given", "answer", "kind", "outcome", "named"),
    [
        ("ＡＢＡＮＤＯＮ。", "abandon", "spell", "same", ""),
        ("color", "colour / color", "listen", "same", ""),
        ("Give  up", "give up", "spell", "same", ""),
        ("i don't know", "know", "spell", "within", ""),
        ("是abondon吧", "abandon", "spell", "near", "“abondon” should be “abandon”"),
        ("eleve", "élève", "spell", "near", "“eleve” should be “élève”"),
        ("quit", "abandon", "spell", "other", ""),
        ("举头望明月 低头思故乡", "举头望明月，低头思故乡。", "recite", "same", ""),
        ("床前明月光，疑是地上霜", "疑是地上霜", "recite", "within", ""),
        ("床前明月光，疑是地上双", "疑是地上霜", "recite", "near", "“双” should be “霜”"),
        (
            "青取之于蓝而青出于蓝",
            "青，取之于蓝，而青于蓝",
            "recite",
            "near",
            "“出” does not belong",
        ),
        ("举头望明月", "举头望明月/低头思故乡", "recite", "near", "“低头思故乡” is missing"),
        ("shall i compare thee to a summers day", SONNET, "recite", "same", ""),
        (
            "Shall I compare you to a summer’s day",
            SONNET,
            "recite",
            "near",
            "“you” should be “thee”",
        ),
        ("-3", "3", "quiz", "other", ""),
        ("", "霜", "recite", "other", ""),
    ],
)
def test_a_try_is_compared_with_its_answer(given, answer, kind, outcome, named):
    found = spelling.compare(given, answer, kind)
    assert (found.outcome, found.named(Texts("en"))) == (outcome, named)


@pytest.mark.parametrize(
    ("given", "answer", "right"),
    [
        ("抛弃", "vt. 放弃；抛弃 n. 放纵", True),
        ("large", "big / large", True),
        ("丰富", "放弃；抛弃", False),
        ("1", "1/2", False),
        ("m", "m/s", False),
        ("红", "红、绿、蓝", False),
    ],
)
def test_any_listed_meaning_is_right_and_half_an_answer_is_not(given, answer, right):
    assert spelling.is_a_sense(given, answer) == right


def test_only_the_whole_word_is_blanked():
    assert spelling.blanked("Start with **Art**.", "art", "spell") == "Start with **＿＿**."
    assert not spelling.shows("Let's start.", "art", "spell")
