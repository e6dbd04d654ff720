"""What code marks, what it leaves, and how it reads keys, answers and a tutor's typed marks."""

import pytest

from graph.homework.marking import answer_check, by_code, plain_key, typed_marks
from schedules.assignments.marks import BadMark, Change, added_up, changed
from schedules.assignments.types import Assignment, HandIn


def work(rubric, total=None):
    more = {"title": "", "due_at": 0, "set_by": "", "created_at": 0}
    return Assignment(id="w", class_id="c", rubric=rubric, total=total, **more)


@pytest.mark.parametrize(
    ("key", "right", "wrong", "left"),
    [
        ("B", ["b", "选B", "（Ｂ）"], ["C", "BC"], ["3", "不是A", "bad", "B或C"]),
        ("x=4", ["4", "X = 4", "4.0"], ["x=5", "-4"], ["2+2", "2x=8, x=4", "四或五个"]),
        ("1/3", ["0.333"], ["3", "0.5"], ["0.33", "2/6"]),
        ("32", ["32"], ["3²", "23"], ["2^5"]),
        ("75°", ["75度", "75"], ["60°"], ["1.3"]),
        ("50%", ["0.5"], ["40%"], ["50"]),
        ("1000", ["1000"], ["100"], ["1 000 000"]),
        ("1.5", ["3/2"], ["2.5"], ["1 1/3"]),
        ("(x-1)(x+1)", ["(x+1)(x-1)"], ["(x-1)(x+2)"], ["x^2-1", "(a-1)(a+1)"]),
        ("x=2 or x=3", ["3, 2"], ["1或6"], ["2"]),
        ("x>2", ["(2,+∞)"], ["x≥2"], ["2"]),
        ("3 m", ["300 cm", "3"], ["4 m"], ["3 apples and more"]),
        ("went", ["Went", "went."], [], ["goed", "walked"]),
        ("CO", ["CO"], [], ["Co"]),
        ("H2O", ["H2O"], [], ["水", "water", "OH2"]),
        ("1949年", ["1949年"], [], ["一九四九年十月"]),
        ("对", ["√", "正确"], ["错"], ["不一定"]),
        ("F", ["f"], ["A"], []),
        ("T", ["true", "√"], ["F"], []),
        ("CAB", ["CAB"], [], ["ABC"]),
    ],
)
async def test_only_what_is_certain_is_marked(key, right, wrong, left):
    expected = dict.fromkeys(right, 1) | dict.fromkeys(wrong, 0) | dict.fromkeys(left)
    item = plain_key.keyed("1", key)
    assert {each: await answer_check.share(item, each) for each in expected} == expected


@pytest.mark.parametrize(
    ("rubric", "text", "scores"),
    [
        ("1.B 2.C 3.x=4", "王小明\n1、B\n2、A\n3、4", [1, 0, 1]),
        ("答案：1．B　2．C　3．x＝4", "1B 2c 3.x=4", [1, 1, 1]),
        ("1-3 BCA 4.7", "1~3 bcd 4. 7", [1, 1, 0, 1]),
        ("1B2C3A", "b c a", [1, 1, 1]),
        ("1.AC 2.B", "1.A 2.B", [0.5, 1]),
        ("1.B (2分) 2.7 (8分)", "(1) B (2) 7", [2, 8]),
        ("1. 2.5 2. 3.5 3. 4", "1. 2.5 2. 3.5 3. 5", [1, 1, 0]),
        ("1.2 2.3.5 3.0.5", "1.2 2.3.5 3.1/2", [1, 1, 1]),
        ("1.B 2.(3, 4) 3.C 4.D", "1.B 2.(3, 4) 4.D", [1, 1, 0, 1]),
        ("1.B 2.C 3.x=4", "1.B 2.C 第三题是4", [1, None, None]),
        ("1.B 2.C 3.x=4", "1.B 2.C 3.", [1, 1, 0]),
        ("1.B 2.C 3.x=4", "1.A 1.B 2.C 3.4", [None] * 3),
        ("1.B 2.C 3.x=4", "第3题不会", [None] * 3),
        ("1.B 2.C 3.x=4", "第三题4，1.B 2.C", [None] * 3),
        ("1. 2.5 2. 7", "1. 2.5", [1, 0]),
        ("x=4", "x = 4", [1]),
        ("B", "b", [1]),
        ("1. 内容完整 2. 语句通顺", "1. 内容完整 2. 语句通顺", []),
        ("10", "An essay", [None]),
        ("每题2分，共10题", "20", []),
        ("Give 2 marks for each step", "2", []),
        ("满分10分", "10", []),
        ("10分", "7", []),
    ],
)
async def test_free_work_against_a_plain_key(rubric, text, scores):
    hand_in = HandIn(assignment_id="w", person_id="p", text=text, handed_at=0)
    marks = await by_code.mark(work(rubric), hand_in, has_files=False)
    assert [each["score"] for each in marks["questions"]] == scores


async def test_thirds_add_up_and_a_blank_may_be_in_a_photo():
    hand_in = HandIn(assignment_id="w", person_id="p", text="1.B 2.C", handed_at=0)
    marks = await by_code.mark(work("1.B 2.C 3.D", 100), hand_in, has_files=False)
    assert (marks["score"], marks["out_of"]) == (66.67, 100)
    assert (await by_code.mark(work("1.B 2.C 3.D"), hand_in, has_files=True))["score"] is None


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("8", Change(score=8)),
        ("８．５分", Change(score=8.5)),
        ("8 out of 10, mind the units", Change(score=8, out_of=10, comment="mind the units")),
        ("8分注意单位", Change(score=8, comment="注意单位")),
        ("第2题1分 第3题给0", Change(scores={"b": 1, "3": 0})),
        ("Q2=1, see me", Change(scores={"b": 1}, comment="see me")),
        ("3分钟就做完了？", Change(comment="3分钟就做完了？")),
        ("2x should be 4x", Change(comment="2x should be 4x")),
        ("第2题再想想", Change(comment="第2题再想想")),
    ],
)
def test_what_a_tutor_types(text, change):
    assert typed_marks.read(text, {"2": "b"}) == change


@pytest.mark.parametrize(
    "change",
    [
        Change(score=float("nan")),
        Change(score=-1),
        Change(score=11),
        Change(out_of=0),
        Change(scores={"1": 6}),
        Change(scores={"9": 1}),
        Change(comment="x" * 1001),
    ],
)
def test_impossible_marks_are_refused(change):
    mark = {"given": "", "score": 1, "out_of": 5, "comment": "", "by": "code"}
    with pytest.raises(BadMark):
        changed(added_up([mark | {"question": "1"}, mark | {"question": "2"}]), change)


@pytest.mark.parametrize("text", ["1B 2C 3 92", "1 B, 2 C, 3 92", "1 B\n2 C\n3 92"])
def test_a_choice_does_not_swallow_the_next_answer(text):
    assert plain_key.numbered(text) == {"1": "B", "2": "C", "3": "92"}
