import io
import json

import openpyxl
import pytest

from knowledge.exams import Question, best, parse, reference
from knowledge.types import Block
from tests.support.paths import PUBLIC_DATA
from tests.support.tables import saved

GAOKAO = PUBLIC_DATA / "gaokao/questions.jsonl"
PAPER = """2021 年全国甲卷数学试卷
注意事项：
1. 答题前请填写姓名。
2. 不得使用计算器。
一、选择题
1.（5分）点 A、B 相距多远？
A. 1    B. 2    C. 3    D. 4
2．按下列步骤操作：
1. 取一根绳子，长
3.5 米
2. 对折
3. 剪开
得到几段（ ）
A．两段
B．三段
3.2020年是闰年吗？
(A) 是 (B) 否
二、解答题
4、已知 x² = 4。
(1) 求 x；
(2) 求 x + 1。
"""


def read(text, name="file.txt"):
    return parse(text.encode(), name)


def quotable(parsed):
    return "".join(f"{b.text}\n" if b.level else b.text for b in parsed.keyless)


def test_a_paper_keeps_lists_decimals_and_parts_inside_their_questions():
    first, second, third, fourth = read(PAPER).questions
    assert (first.stem, first.options["D"]) == ("点 A、B 相距多远？", "4")
    assert (first.subject, first.year, first.paper) == ("maths", 2021, "2021 年全国甲卷数学试卷")
    assert second.stem.endswith("3.5 米\n2. 对折\n3. 剪开\n得到几段（ ）")
    assert (third.stem, third.options) == ("2020年是闰年吗？", {"A": "是", "B": "否"})
    assert fourth.stem == "已知 x² = 4。\n(1) 求 x；\n(2) 求 x + 1。"


@pytest.mark.parametrize(
    "key",
    [
        "参考答案\n1-3 CBA\n4. ±2",
        "参考答案：1～3 C B A\n4. ±2",
        "答案\n一、选择题 1.C 2.B 3.A\n二、解答题\n4．±2",
        "参考答案\n1.C 2.B 3.A 4. ±2",
        "参考答案\n| 题号 | 1 | 2 | 3 |\n|---|---|---|---|\n| 答案 | C | B | A |\n4. ±2",
        "参考答案及评分标准\n题号 1 2 3\n答案 C B A\n4. ±2",
        "答案与解析\n1. C 量一量。\n2.【解析】数一数，故选：B。\n"
        "3.【答案】A\n4.【答案】±2【解析】开方",
        "Answer Key\n1) c\n2) b\n3) a\n4) ±2",
    ],
)
def test_a_key_at_the_end_is_matched(key):
    parsed = read(PAPER + key)
    assert [question.answer for question in parsed.questions] == ["C", "B", "A", "±2"]
    assert parsed.problems == []
    assert quotable(parsed).split() == PAPER.split()


@pytest.mark.parametrize(("key", "cause"), [("1-3 CB", "2 answers for the 3"), ("2. D", "“D”")])
def test_a_faulty_key_is_reported_and_not_guessed_at(key, cause):
    parsed = read(f"{PAPER}参考答案\n{key}")
    assert [question.answer for question in parsed.questions] == [""] * 4
    assert cause in parsed.problems[0].english


def test_numbering_may_restart_and_each_section_may_have_its_key():
    text = "一、填空题\n1. 1+1=__\n2. 2+2=__\n参考答案\n1. 2  2. 4\n"
    text += "二、判断题\n1. 0 是偶数（ ）\n参考答案\n1. 对"
    assert [(q.number, q.answer) for q in read(text).questions] == [
        ("1", "2"),
        ("2", "4"),
        ("1", "对"),
    ]


def test_answers_under_the_questions_of_a_paper_are_in_the_bank_alone():
    asked = "1. 哪个是质数（{}）\nA. 4 B. 5\n2. 求 6 的因数。{}\n3. 7 是质数吗？\n{}"
    parsed = read(asked.format("B", "【答案】1、2、3、6\n【解析】逐个试除", "答案：当然"))
    assert [question.answer for question in parsed.questions] == ["B", "1、2、3、6", "当然"]
    assert quotable(parsed).split() == asked.format(" ", "", "").split()


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        (
            "# Forces\nA force is a push.\n## Worked examples\n1. Find F if m = 2 and a = 3.\n"
            "Answer: 6 N\nSolution: multiply.\n## Exercises\n1. What is 2 kg times 4?\n",
            "## Answers\n1. 8 kg\n",
            "## Energy\nIt has two forms.\n1. Kinetic\n2. Potential\n",
        ),
        (
            "一、概念\n质数只有两个因数，合数有三个或更多，而 1 两者都不是。\n"
            "1. 9 是质数吗？\n答案：不是\n二、练习\n1. 7 有几个因数？\n",
            "参考答案\n1. 两个\n",
            "三、分解质因数\n1. 先除以 2。\n2. 再除以 3。\n",
        ),
        ("# Mixtures\n1. Sand in water\n## Solutions\n1. Salt in water\n", "", ""),
    ],
    ids=["examples", "ordinals", "chemistry"],
)
def test_notes_lose_only_the_key_to_their_exercises(before, key, after):
    parsed = read(before + key + after, "notes.md")
    assert quotable(parsed).split() == (before + after).replace("#", "").split()
    assert [q.answer for q in parsed.questions[1:]] == [key.partition("1. ")[2].strip()] * bool(key)


async def test_a_workbook_keeps_its_notes_searchable_but_not_its_keys(library):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["question", "answer"])
    book.active.append(["Which animal lives on Rottnest Island?", "quokka"])
    book.create_sheet("Notes").append(["Rottnest Island lies off Perth."])
    book.save(file)
    await library.add(file.getvalue(), "quiz.xlsx", None)
    assert {hit.text for hit in await library.search("Rottnest Island", None)} == {
        "Which animal lives on Rottnest Island?",
        "Rottnest Island lies off Perth.",
    }


def test_labels_pages_and_a_question_taken_for_a_heading():
    blocks = [
        Block("第1题 哪个是质数？", 2, 1),
        Block("A. 4 B. 5\n", page=1),
        Block("【答案】B\n【解析】4 = 2×2\n【考点】质数；因数\n", page=2),
    ]
    assert parse(b"", "a.pdf", blocks).questions == [
        Question(
            "1", "", "哪个是质数？", {"A": "4", "B": "5"}, "B", "4 = 2×2", ["质数", "因数"], [1, 2]
        )
    ]


def test_a_passage_goes_with_its_own_questions_only():
    ask = "{}. 原因是（ ）\nA.甲 B.乙 C.丙 D.丁\n".format
    found = read(f"{ask(1)}某河每年泛滥。\n据此完成2～3题。\n{ask(2)}{ask(3)}{ask(4)}").questions
    assert ["某河" in question.stem for question in found] == [False, True, True, False]
    assert found[0].options["D"] == "丁"


def test_an_english_worksheet():
    text = """Physics worksheet
Instructions
1. Show your working.
Question 1 Which is a vector?
a) mass
b) force
c) time
Answer: b
Question 2 A car starts from rest.
a) Find its speed.
b) Find its distance.
c) Explain why.
"""
    first, second = read(text).questions
    assert (first.subject, first.answer, first.options["B"]) == ("physics", "B", "force")
    assert second.options == {} and second.stem.endswith("c) Explain why.")


@pytest.mark.parametrize(
    "text",
    [
        "函数教案\n一、教学目标\n1. 理解函数。\n2. 会画图。\n二、导入\n1. 什么是函数？",
        "期末考试安排\n1. 周一考数学。\n2. 周二考英语。",
        "# Cells\n1. Organelles\nA. Nucleus\nB. Ribosome\n2. Membranes\nA. Lipids\nB. Proteins",
        "复习笔记\n一、选择题答题技巧\n1. 先排除。\n2. 再代入。",
        "考试题型\n一、选择题\n1. 考查基础知识。\n2. 难度不大。",
        "# FAQ\n1. When do we meet?\nMondays.\n2. Where?\nRoom 4.",
    ],
)
def test_ordinary_documents_have_no_questions(text):
    assert read(text).questions == []


@pytest.mark.parametrize(
    "sheet",
    [
        '第一章题库\n\n序号,题干（必填）,选项A,选项B,选项C,正确答案\n1,Pick,red,dog,blue,"A,C"',
        "Question,Choices,Answer\nPick,A. red B. dog C. blue,ａｃ",
        "question,options,answer\nPick,red|dog|blue,red;blue",
        'question,options,answer\nPick,"[""red"",""dog"",""blue""]","[\'A\', \'C\']"',
        '题目,答案\n"1. Pick\nA、red\nB、dog\nC、blue",C、A',
    ],
)
def test_sheets_in_many_shapes(sheet):
    (found,) = read(sheet, "bank.csv").questions
    assert (found.number, found.stem, found.answer) == ("1", "Pick", "AC")
    assert found.options == {"A": "red", "B": "dog", "C": "blue"}


def test_a_sheet_reports_its_bad_rows_and_keeps_the_rest():
    sheet = '题目,A,B,答案\n0 是偶数,,,对\n选一个,1,2,E\n,1,2,A\n1.5 的取值区间,,,"[1, 2]"'
    parsed = read(sheet, "bank.csv")
    assert [question.answer for question in parsed.questions] == ["A", "", "[1, 2]"]
    assert parsed.questions[2].stem == "1.5 的取值区间"
    assert [problem.english[:5] for problem in parsed.problems] == ["Row 3", "Row 4"]
    assert parsed.problems[1].chinese == "第 4 行没有题目，已跳过。"


def test_a_sheet_whose_question_column_is_unknown_says_so():
    assert "题目" in read("内容,A,B,答案\n选一个,1,2,A", "a.csv").problems[0].english


def test_json_lines_saved_as_one_array():
    (found,) = read('[\n{"question": "1+1?", "answer": 2, "year": "2,021"}\n]', "a.jsonl").questions
    assert (found.answer, found.year) == ("2", 2021)


async def test_json_lines_are_ingested_in_every_form_that_parse_takes(library):
    row = '{"number": NaN, "question": "1+1?", "answer": 2}'
    for text in (f"[\n{row}\n]", f"```json\n{row}\n```", f"// Sums\n{row},"):
        assert (await library.add(text.encode(), "a.jsonl", None)).questions == 1
        assert [entry.text for entry in await library.named_questions("Q1", None)] == ["1+1?"]


def test_what_an_export_does_to_years_and_numbers_is_undone():
    sheet = "导出时间：2024-05-06\n题号,年份,题目,答案\n1.7E+01,2.021E+03,1+1?,2\n18,,2+2?,4"
    found = read(sheet, "a.csv").questions
    assert [(q.number, q.year, q.paper) for q in found] == [("17", 2021, ""), ("18", None, "")]


def test_other_tables_are_passed_over_in_silence():
    for parsed in (read("姓名,分数\n甲,90", "a.csv"), read('{"text": "hi"}\noops', "a.jsonl")):
        assert (parsed.questions, parsed.problems) == ([], [])


def test_a_row_with_a_passage_and_several_questions():
    row = {
        "question": "某河泛滥。4．因为（ ） A．雨 B．雪 5．所以（ ） A．肥 B．贫",
        "answer": ["B", "A"],
    }
    found = read(json.dumps(row), "a.jsonl").questions
    assert [(q.number, q.stem[:4], q.answer) for q in found] == [
        ("4", "某河泛滥", "B"),
        ("5", "某河泛滥", "A"),
    ]


@pytest.mark.skipif(not GAOKAO.exists(), reason="the shared exam questions are absent")
def test_real_exam_rows_load():
    parsed = parse(GAOKAO.read_bytes(), GAOKAO.name)
    assert len(parsed.questions) >= len(GAOKAO.read_bytes().splitlines())
    assert len(parsed.problems) < len(parsed.questions) / 100


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("2021 年第 17 题", [0, 1, 2]),
        ("21年数学第十七题怎么做", [0, 1]),
        ("二〇二一年甲卷数学17题", [0]),
        ("question 17 of the 2020 paper", [3]),
        ("Q17", [0, 1, 2, 3]),
        ("2019年第17题", []),
    ],
)
def test_a_question_is_found_by_its_number(query, expected):
    names = ["2021数学甲卷.pdf", "2021数学乙卷.pdf", "2021物理甲卷.pdf", "maths_2020.pdf"]
    question = Question("17", "", "?", {}, "", "", [], [])
    meant = reference(query)
    assert meant.number == "17"
    assert best(meant, [(name, question) for name in names]) == expected


@pytest.mark.parametrize(
    "query", ["给我出5题", "我错了 3 题", "q1 = 2 C", "2021 年发生了什么", "来5题练练"]
)
def test_other_numbers_are_no_reference(query):
    assert reference(query) is None


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_title_above_a_sheets_header_names_its_paper(suffix):
    rows = [["导出时间：2024-05-06"], [], ["题号", "题目", "答案"], [1, "1+1?", 2]]
    (found,) = parse(saved(rows, suffix, "2021 年高三数学一模"), f"a{suffix}", []).questions
    assert (found.paper, found.year, found.subject) == ("2021 年高三数学一模", 2021, "maths")
