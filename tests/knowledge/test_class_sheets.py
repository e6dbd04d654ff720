"""Class lists and exam marks, laid out as teachers and school systems lay them out."""

import csv
import io

import openpyxl
import pytest

from knowledge.class_sheets import reading
from knowledge.class_sheets.reading import read
from knowledge.errors import BadFile
from knowledge.readers import child


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(child, "inside", True)


def workbook(sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in csv.reader(io.StringIO(text)):
            is_number = [cell.replace(".", "", 1).isdecimal() and cell[0] != "0" for cell in row]
            sheet.append(
                [float(c) if n else c or None for c, n in zip(row, is_number, strict=True)]
            )
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()


def of(text, name="marks.csv"):
    return read(workbook({"Sheet1": text}) if name.endswith("xlsx") else text.encode(), name)


def marks(sheet):
    return [(row.name, {mark.subject: mark.text for mark in row.marks}) for row in sheet.rows]


def notes(sheet):
    return "\n".join(note.english for note in sheet.notes)


MONTHLY = """高三(2)班12月月考成绩表,,,,,,,,
制表日期：2026-12-20,,,,,,,,
序号,学号,姓名,语文,,数学(150),,总分,家长电话
,,,分数,排名,分数,排名,,
1,007,王　明,102,2,缺考,,102,13912345678
2,012,李思雨,118.5,1,0,2,118.5,13887654321
3,013,欧阳 娜,免考,,141,1,141,
4,014,赵磊,,,,,,
,,,,,,,,
平均分,,,110.25,,70.5,,120.5,
,,最高分,118.5,,141,,141,
班主任签字：,,张老师,,,,,,
"""


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_a_monthly_exam_with_everything_in_it(suffix):
    merged = ["A1:I1", "A3:A4", "B3:B4", "C3:C4", "D3:E3", "F3:G3", "H3:H4", "I3:I4", "A10:C10"]
    text = MONTHLY.replace(",", "\t") if suffix == "tsv" else MONTHLY
    content = workbook({"Sheet1": text}, merged) if suffix == "xlsx" else text.encode("gb18030")

    sheet = read(content, f"导出.{suffix}")

    assert marks(sheet) == [
        ("王明", {"语文": "102", "数学": "缺考", "总分": "102"}),
        ("李思雨", {"语文": "118.5", "数学": "0", "总分": "118.5"}),
        ("欧阳娜", {"语文": "免考", "数学": "141", "总分": "141"}),
        ("赵磊", {}),
    ]
    assert [row.number for row in sheet.rows] == ["007", "012", "013", "014"]
    assert {(row.exam, row.group) for row in sheet.rows} == {
        ("高三(2)班12月月考成绩表", "高三(2)班")
    }
    assert [(m.score, m.out_of, m.is_total) for m in sheet.rows[0].marks] == [
        (102, None, False),
        (None, 150, False),
        (102, None, True),
    ]
    assert sheet.rows[1].marks[1].score == 0 and sheet.rows[1].place.english == "Row 6"
    assert sheet.other_columns == ["序号", "语文 排名", "数学 排名", "家长电话"]
    assert sheet.other_rows == ["平均分", "最高分", "班主任签字"]
    assert "139123" not in repr(sheet) and not sheet.notes


ANN_AND_BO = [
    ("Ann Lee", {"Maths": "71", "Art": "A+"}),
    ("Bo Chen", {"Maths": "absent", "Art": "B"}),
]
WANG_AND_LI = [("王明", {"语文": "90", "数学": "80"}), ("李雨", {"语文": "70", "数学": "60"})]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Surname,Forename,Maths,Art,Sex\nLee,Ann,71,A+,F\nChen,Bo,absent,B,F", ANN_AND_BO),
        ('Student,Maths /80,Art,Rank\n"Lee, Ann",71.0,A+,1\n"Chen, Bo",absent,B,2', ANN_AND_BO),
        ("Pupil Name,Age,Maths,Art\nAnn  Lee,15,71,A+\nBo Chen,16,absent,B\nMean,,71,", ANN_AND_BO),
        ("Enfant;Maths;Art\nAnn Lee;71,0;A+\nBo Chen;absent;B", ANN_AND_BO),
        ("姓,名,语文成绩,数学成绩,班名,校次\n王,明,90分,８０,1,5\n李,雨,70,60,2,9", WANG_AND_LI),
        (",语文,,数学,\n姓 名,得分,班次,得分,班次\n王明,90,1,80,1\n李雨,70,2,60,2", WANG_AND_LI),
        ("姓名,成绩,\n,语文,数学\n王明,90,80\n李雨,70,60", WANG_AND_LI),
        (
            "姓名,各科成绩,,,\n,语文,,数学,\n,分数,名次,分数,名次\n王明,90,1,80,1\n李雨,70,2,60,2",
            WANG_AND_LI,
        ),
        ("序号,姓名,语文,数学,,序号,姓名,语文,数学\n1,王明,90,80,,2,李雨,70,60", WANG_AND_LI),
        ("姓名,语文,数学,姓名,语文,数学\n王明,90,80,李雨,70,60\n,,,合计,160,140", WANG_AND_LI),
        ("姓名,语文,数学\n王明,90,80\n第1页\n姓名,数学,语文\n李雨,60,70\n注：满分100", WANG_AND_LI),
        (",语文,数学\n王明,90,80\n李雨,70,60", WANG_AND_LI),
        (
            "姓名,科目,成绩\n王明,语文,90\n王明,数学,80",
            [("王明", {"语文": "90"}), ("王明", {"数学": "80"})],
        ),
        ("期中数学成绩\n姓名,成绩\n王明,优秀", [("王明", {"数学": "优秀"})]),
        (
            "Name,Chapter 1 test\nMax,5\nAnn,7",
            [("Max", {"Chapter 1 test": "5"}), ("Ann", {"Chapter 1 test": "7"})],
        ),
        ("Name,Quiz\nAnn,7\nMax,7\nMin,7", [("Ann", {"Quiz": "7"})]),
        ("Last name,First name,Quiz (48151)\nPage,Tom,7\nMean,,7", [("Tom Page", {"Quiz": "7"})]),
        ("Name of Student,Father's Name,Place value\nAnn,Raj,7", [("Ann", {"Place value": "7"})]),
        ("座号,姓名,程序设计\n1,高分,7\n80-89,,1\n,90分以上,1", [("高分", {"程序设计": "7"})]),
        ("学号,数学\n2026001,88", [("", {"数学": "88"})]),
    ],
)
@pytest.mark.parametrize("name", ["marks.csv", "marks.xlsx"])
def test_layouts(text, expected, name):
    assert marks(of(text, "marks.csv" if ";" in text else name)) == expected


@pytest.mark.parametrize(
    ("text", "score", "out_of"),
    [
        ("Student,ID,Quiz (481516)\n    Points Possible,,20\nAnn Lee,31,17.00", 17, 20),
        ("Last Name,First Name,Quiz\nDate,,3 Mar\nPoints,,20\nLee,Ann,17", 17, 20),
        ("姓名,数学（满分120分）\n王明,17", 17, 120),
        ("姓名,数学\n,150\n王明,17", 17, 150),
        ("Name,Quiz\nAnn Lee,17/20", 17, 20),
        ("Name,Quiz\nAnn Lee,85%", 85, 100),
        ("Name,Paper (1)\nAnn Lee,17", 17, None),
    ],
)
def test_full_marks(text, score, out_of):
    assert [(m.score, m.out_of) for row in of(text).rows for m in row.marks] == [(score, out_of)]


def test_what_cannot_be_read_is_named_and_not_kept():
    sheet = of("姓名,数学(100)\n王明,9O\n李雨,950\n,77\n赵磊,60\n孙丽,-\n周杰,70\n吴芳,80")

    assert [name for name, own in marks(sheet) if own] == ["赵磊", "周杰", "吴芳"]
    assert "Row 2: “9O” under 数学" in notes(sheet) and "Row 3: 950 under 数学" in notes(sheet)
    assert "Row 4 has no name" in notes(sheet) and len(sheet.notes) == 3


def test_formulas_with_no_saved_result_are_reported():
    sheet = of("姓名,语文,总分\n王明,90,=B2\n李雨,#N/A,=B3", "marks.xlsx")

    assert marks(sheet) == [("王明", {"语文": "90"}), ("李雨", {})]
    assert "Formulas with an error or no saved result: 3" in notes(sheet)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("姓名\n王明\n李雨\n王明", [("王明", ""), ("李雨", ""), ("王明", "")]),
        ("王明\n李雨\n赵磊", [("王明", ""), ("李雨", ""), ("赵磊", "")]),
        (
            "1班名单\n01,王明,男\n02,李雨,女\n03,赵磊,男",
            [("王明", "01"), ("李雨", "02"), ("赵磊", "03")],
        ),
        (
            "考号,学号,姓名,家长姓名\n9001,12.0,王明,王强\n9002,'013,李雨,李刚",
            [("王明", "12"), ("李雨", "013")],
        ),
        ("学号,姓名\n2.02301E+11,王明", [("王明", "")]),
        (
            "学号,姓名\n11010120100307123X,王明\nG110101201003071234,李雨",
            [("王明", ""), ("李雨", "")],
        ),
        ("ID,Name\n13912345678,Ann Lee\n18887654321,Bo 13700001111", [("Ann Lee", ""), ("Bo", "")]),
        (
            "学号,姓名\n18020031001,王明\n18020031002,李雨",
            [("王明", "18020031001"), ("李雨", "18020031002")],
        ),
        (
            "学号,姓名,学号,姓名\n1,王明,3,赵磊\n2,李雨,,",
            [("王明", "1"), ("李雨", "2"), ("赵磊", "3")],
        ),
    ],
)
def test_class_lists(text, expected):
    sheet = of(text)

    assert [(row.name, row.number) for row in sheet.rows] == expected
    assert not sheet.has_marks and "1101012010" not in repr(sheet)


def test_a_title_on_two_lines_is_one_name():
    sheet = of("第一学期\n期中考试 13912345678\n班主任：张老师\n姓名,数学\n王明,90")

    assert sheet.rows[0].exam == "第一学期 期中考试"


def test_a_number_that_excel_has_rounded_is_reported():
    assert "2.02301E+11" in notes(of("学号,姓名\n2.02301E+11,王明"))


@pytest.mark.parametrize(
    "sheets",
    [
        {"Sheet1": "期中\n班级,姓名,数学\n1班,王明,90\n,李雨,80\n2班,赵磊,70"},
        {"1班": "期中\n姓名,数学\n王明,90\n李雨,80", "2班": "期中\n姓名,数学\n赵磊,70"},
        {"Sheet1": "期中\n姓名,数学\n1班\n王明,90\n李雨,80\n2班\n赵磊,70"},
        {"Sheet1": "期中\n1班,,2班,\n姓名,数学,姓名,数学\n王明,90,赵磊,70\n李雨,80,,"},
    ],
)
def test_several_classes(sheets):
    rows = read(workbook(sheets), "a.xlsx").rows

    assert [(row.name, row.group) for row in rows] == [
        ("王明", "1班"),
        ("李雨", "1班"),
        ("赵磊", "2班"),
    ]
    assert {row.exam for row in rows} == {"期中"}


def test_a_sheet_may_be_a_subject_or_an_exam_or_neither():
    one = "姓名,成绩\n王明,90"
    subjects = read(workbook({"语文": one, "数学": one, "说明": "请核对"}), "期中.xlsx")
    exams = read(workbook({"10月": one, "11月": one}), "月考.xlsx")

    assert [(r.exam, r.marks[0].subject) for r in subjects.rows] == [
        ("期中", "语文"),
        ("期中", "数学"),
    ]
    assert "说明" in notes(subjects)
    assert [row.exam for row in exams.rows] == ["月考 10月", "月考 11月"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("question,answer\nWhat is 2+2?,4", "no column of students"),
        ("姓名,王明,李雨\n语文,90,80\n数学,70,60", "no column of students"),
        ("姓名,数学", "no column of students"),
        ("姓名\n" + "王明\n" * (reading.MAX_ROWS + 1), "the limit is 5,000"),
        ("姓名," + ",".join(f"Q{n}" for n in range(61)) + "\n王明" + ",1" * 61, "the limit is 60"),
    ],
    ids=range(5),
)
def test_refusals_name_their_cause(text, words):
    with pytest.raises(BadFile, match=words):
        of(text)
