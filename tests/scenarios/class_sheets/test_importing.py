"""A tutor imports class lists and exam marks in chat."""

import pytest
from sqlalchemy import select

from graph.class_sheets.matching import match_rows
from knowledge.class_sheets.reading import read
from memory.people import roster
from memory.people.students import ClassStudent
from memory.tables import metadata
from tests.scenarios.class_sheets.conftest import CLASS, MOCK, imported, listed, sheet, stored
from tests.support.scripting import acts, run
from tests.support.tables import saved

MOCK_MARKS = {
    "Student A": {"Maths": "137.5", "Physics": "absent"},
    "Student B": {"Maths": "64", "Physics": "81"},
}
LIST = "学号,姓名\n01,Student A\n02,Student B\n03,王明\n04,王明"


async def everything_stored(school):
    def dump(sql):
        return repr([sql.execute(select(table)).all() for table in metadata.sorted_tables])

    return await school.app.services.database.read(dump)


async def test_a_sheet_with_no_caption_is_asked_about_previewed_and_confirmed(school, tutor):
    asked = await school.whisper(tutor, "", attach=sheet())
    assert asked.buttons[:2] == ["Exam marks", "Class list"]

    preview = await school.press(tutor, asked, "Exam marks")

    assert "Maths · March mock: marks for 2" in preview.text
    assert "Averages: Maths 100.8/150, Physics 81" in preview.text
    assert "Matched to nobody, and left out (1): Hannah Zqvoss (Row 5)" in preview.text
    assert "Columns: No, Rank, Parent's phone" in preview.text and "Average" in preview.text
    assert await stored(school) == {}
    assert "Saved March mock" in (await school.press(tutor, preview, "Confirm")).text
    assert await stored(school) == {"March mock": MOCK_MARKS}
    assert "13912345678" not in await everything_stored(school)


@pytest.mark.slow
async def test_a_workbook_in_chinese_by_typed_answers(school, tutor):
    rows = [["姓名", "数学"], ["Student A", 90], ["Student B", "缺考"]]
    await school.whisper(
        tutor, "这个帮我存一下", attach=("file", "a.xlsx", saved(rows, ".xlsx", "月考"))
    )

    assert "是做什么用的" in (await school.whisper(tutor, "嗯那个")).text
    assert "平均分：数学 90" in (await school.whisper(tutor, "这是成绩")).text
    await school.whisper(tutor, "修改考试名称")
    await school.whisper(tutor, "12月月考")
    await school.whisper(tutor, "确认")

    marks = {"Student A": {"数学": "90"}, "Student B": {"数学": "缺考"}}
    assert await stored(school) == {"12月月考": marks}


@pytest.mark.parametrize("sent_first", [False, True])
async def test_a_sentence_imports_through_the_model(school, tutor, model, sent_first):
    long = MOCK + "".join(f"Note {n}: {'x' * 150}\n" for n in range(90))
    if sent_first:
        await school.whisper(tutor, "", attach=sheet(long))
    acts(model, run("import_sheet", "marks Spring mock"))

    attach = None if sent_first else sheet(long)
    preview = await school.whisper(tutor, "those are the spring mock results", attach=attach)

    assert preview.text.startswith("Maths · Spring mock")
    await school.whisper(tutor, "Confirm")
    assert await stored(school) == {"Spring mock": MOCK_MARKS}
    assert "13912345678" not in await everything_stored(school)


async def test_the_same_exam_again_replaces_its_subjects_and_says_so(school, tutor):
    await imported(school)

    again = sheet("March mock\nName,Maths\nStudent B,74")
    preview = await school.whisper(tutor, "/exams", attach=again)

    assert "marks in Maths will be replaced" in preview.text and "in Physics stay" in preview.text
    assert "No marks for (1): Student A" in preview.text
    assert "replacing" in (await school.press(tutor, preview, "Confirm")).text
    marks = {"Student A": {"Physics": "absent"}, "Student B": {"Maths": "74", "Physics": "81"}}
    assert await stored(school) == {"March mock": marks}


async def test_exams_are_listed_in_private_and_removed_once_confirmed(school, tutor):
    await imported(school)

    sent = await school.after(lambda: school.post(tutor, "/exams"))

    assert [each.chat_id for each in sent if "March mock" in each.text] == [tutor.id]
    await school.whisper(tutor, "/exams remove march")
    assert await stored(school)
    await school.whisper(tutor, "Confirm")
    assert await stored(school) == {}


async def test_a_list_is_matched_and_replaced_only_as_the_tutor_says(school, tutor):
    preview = await school.whisper(tutor, "名单", attach=sheet(LIST))
    assert "已对应到账号 2 人" in preview.text and "03 王明、04 王明" in preview.text
    await school.press(tutor, preview, "确认")
    assert (await listed(school))[1:3] == [("02", "Student B", "telegram:2"), ("03", "王明", "")]

    preview = await school.whisper(tutor, "/导入", attach=sheet("学号,姓名\n05,李雨"))
    assert "从名单中移除（4 人）" in preview.text
    await school.press(tutor, await school.press(tutor, preview, "把他们留在名单上"), "确认")
    assert len(await listed(school)) == 5


async def test_namesakes_are_told_apart_by_number_or_else_asked_about(school, tutor):
    await imported(school, LIST)
    await imported(school, "One\n学号,姓名,数学\n4,王　明,40\n3,王明,30")

    asked = await school.whisper(tutor, "/import", attach=sheet("Two\n姓名,数学\n王明,41\n王明,31"))
    assert "王明 (Row 3): 数学 41" in asked.text and asked.buttons[:2] == ["王明 (03)", "王明 (04)"]
    asked = await school.press(tutor, asked, "王明 (04)")
    assert "王明 (04)" not in asked.buttons
    await school.press(tutor, await school.press(tutor, asked, "王明 (03)"), "Confirm")

    assert await stored(school) == {
        "One": {"王明 (03)": {"数学": "30"}, "王明 (04)": {"数学": "40"}},
        "Two": {"王明 (03)": {"数学": "31"}, "王明 (04)": {"数学": "41"}},
    }


@pytest.mark.parametrize(
    "rows",
    [",Ann Lee,60\n,Ann Lee,70", ",Ann Lee,60\n,Ann Lee,", "9,Ann Lee,60", "1,Anne Lee,60"],
    ids=["twice", "twice, once blank", "another number", "misspelt"],
)
def test_a_row_that_may_be_somebody_elses_is_asked_about(rows):
    ann, bo = ClassStudent("", "a", "Ann Lee", "1", ""), ClassStudent("", "b", "Bo Chen", "2", "")
    found = read(f"Student no,Name,Maths\n2,Bo Chen,50\n{rows}".encode(), "Mock.csv")

    matches = match_rows(dict(enumerate(found.rows)), [ann, bo], {})

    assert list(matches.marks["Mock"]) == [bo]
    assert matches.doubts[0].candidates == {"a": "Ann Lee"}


async def test_marks_stay_with_a_listed_student_whose_account_leaves(school, tutor):
    await imported(school, caption="/import list")
    await imported(school)

    await school.app.services.database.write(roster.leave, CLASS, "telegram:1")

    assert (await stored(school))["March mock"]["Student A"] == MOCK_MARKS["Student A"]


async def test_unmatched_marks_can_be_kept_by_making_the_list_first(school, tutor):
    step = await school.whisper(tutor, "/import", attach=sheet())
    for label in ("Import as the class list first", "Confirm", "Go on", "Confirm"):
        step = await school.press(tutor, step, label)

    assert (await stored(school))["March mock"]["Hannah Zqvoss"] == {"Maths": "93", "Physics": "70"}


async def test_one_file_for_a_year_goes_to_the_tutors_own_classes(school, tutor):
    for number, title in ((-200, "高三（2）班"), (-300, "物理提高群")):
        await school.say(tutor, "/help", chat=await school.another_class(number, title, [tutor]))
    rows = "期中\n班级,姓名,数学\n1,Student A,90\n2,王明,80\n3,李雨,70\n4,赵磊,60\n5,孙丽,50"

    step = await school.whisper(tutor, "/import list", attach=sheet(rows))
    assert "“3”" in step.text
    for label in ("物理提高群", "Leave out this and the rest", "Confirm"):
        step = await school.press(tutor, step, label)
    preview = await school.whisper(tutor, "/import", attach=sheet(rows))
    assert "Other classes: 4, 5" in preview.text
    await school.press(tutor, preview, "Confirm")

    assert [await stored(school, f"telegram:-{n}00") for n in (1, 2, 3)] == [
        {"期中": {name: {"数学": mark}}}
        for name, mark in (("Student A", "90"), ("王明", "80"), ("李雨", "70"))
    ]


async def test_taking_a_name_after_the_preview_gets_nobody_its_marks(school, tutor):
    preview = await school.whisper(tutor, "/import", attach=sheet())
    await school.say(school.tg.user(9, "Hannah Zqvoss"), "/help")

    assert "nothing is saved yet" in (await school.press(tutor, preview, "Confirm")).text
    assert await stored(school) == {}


async def test_taking_a_listed_name_exports_none_of_its_marks(school, tutor):
    await imported(school, caption="/import list")
    await imported(school)
    newcomer = school.tg.user(9, "Hannah Zqvoss")
    await school.say(newcomer, "/help")

    theirs, own = [await school.whisper(each, "/export") for each in (newcomer, school.student)]

    assert b"March mock" not in theirs.files[0][-1]
    assert b"137.5" in own.files[0][-1] and b'"81"' not in own.files[0][-1]


async def test_only_a_tutor_imports_and_only_in_private(school, tutor):
    assert "only in private" in (await school.say(tutor, "/import", attach=sheet())).text
    assert "Exam marks" not in (await school.say(tutor, "", attach=sheet())).buttons
    for command in ("/import", "/exams"):
        assert "tutors" in (await school.whisper(school.student, command, attach=sheet())).text
    assert not any("137.5" in each.text for each in school.tg.sent)


async def test_other_files_are_refused_with_a_cause_or_not_offered(school, tutor):
    planets = sheet("Name,Moons\nMars,2\nEarth,1\nNeptune,16")
    assert "Class list" not in (await school.whisper(tutor, "", attach=planets)).buttons
    for file, cause in [(sheet(LIST), "no column of marks"), (sheet(name="a.pdf"), ".xlsx")]:
        assert cause in (await school.whisper(tutor, "/import marks", attach=file)).text


async def test_a_sheet_that_is_never_explained_is_not_kept(school, tutor):
    await school.whisper(tutor, "", attach=sheet())
    await school.skip(days=7, minutes=1)

    assert "13912345678" not in await everything_stored(school)
