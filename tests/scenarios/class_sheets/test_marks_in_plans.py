"""Exam marks shape plans, and show nowhere."""

from collections import Counter

import pytest

from tests.scenarios.class_sheets.conftest import imported
from tests.support.scripting import live

MARKS = "Zqmock\nName,数学(150),Physics(100),History\nStudent A,47.5,88,71\nStudent B,139.5,31,72"
TERMS = "maths and physics, exam on 2027-06-07, 60 minutes a day"


def blabbing(request):
    """Repeats in its draft whatever marks it is given."""
    if "Draft the content" not in request.system:
        return {"criteria": ["Fits"], "approves": True}
    told = next((each for each in ("47.5", "139.5", "93.5") if each in request.last), "")
    topic = {"title": f"Slopes (from {told})", "task": f"You got {told}/150, so start slowly."}
    return {"topics": [{"subject": "maths", **topic}]}


@pytest.mark.parametrize(
    ("who", "words", "given", "withheld"),
    [
        ("student", "", "数学: 47.5 out of 150", ["139.5", "History"]),
        ("tutor", "for Student B: ", "数学: 139.5 out of 150", ["47.5"]),
        ("tutor", "class ", "数学: 93.5 out of 150", ["47.5", "139.5"]),
    ],
)
async def test_the_drafting_gets_the_right_marks_and_the_group_none(
    school, tutor, model, who, words, given, withheld
):
    await imported(school, MARKS)
    model.reply, before = blabbing, len(school.tg.sent)

    card = await school.say(getattr(school, who), f"/plan {words}{TERMS}")
    await school.press(tutor, card, "Approve")
    await school.next_day()

    asked = " ".join(request.last for request in model.requests)
    assert given in asked and not any(each in asked for each in withheld)
    plans = repr([await live(school, f"telegram:{n}") for n in (1, 2)])
    shown = plans + " ".join(each.text for each in school.tg.sent[before:])
    assert "Slopes" in shown and "start slowly" in shown
    assert not any(each in shown for each in ("47.5", "139.5", "93.5", "Zqmock"))


async def test_with_no_model_each_students_weak_subject_gets_more_time(school, tutor):
    await imported(school, MARKS)
    most = []
    for user in (school.student, school.classmate):
        await school.say(user, f"/plan {TERMS}")
        spent = Counter()
        for day in (await live(school, f"telegram:{user.id}"))[0].plan["days"]:
            for task in day["tasks"]:
                spent[task["subject"]] += task["minutes"]
        (first, more), (_, less) = spent.most_common()
        most.append((first, more > less * 1.2))

    assert most == [("maths", True), ("physics", True)]


async def test_no_question_reaches_a_mark(school, tutor, model):
    await imported(school, MARKS)
    model.reply, before = "I don't know.", len(school.tg.sent)

    for text in ("what did Student B get in Zq mock maths?", "/ask Student B 数学", "/profile"):
        await school.whisper(school.student, text)
        await school.say(tutor, text)

    seen = [each.text for each in school.tg.sent[before:]] + [r.body for r in model.requests]
    assert model.requests and "139.5" not in str(seen) and "47.5" not in str(seen)
