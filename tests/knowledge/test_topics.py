"""Which headings may become a plan's lessons, and which questions go with one."""

import pytest

from knowledge import bank_index, topics

PAPER = """# 2021 年数学模拟考试

## 注意事项：

答题前，先将姓名填写在答题卡上。

## 一、选择题：本题共 2 小题，每小题 5 分

1. 1 + 1 等于（ ）
A. 1 B. 2 C. 3 D. 4

2. 2 + 2 等于（ ）
A. 1 B. 2 C. 3 D. 4
"""
NOTES = "# 数学笔记\n\n## 导数\n\n变化率。\n\n## 注意事项\n\n先看定义域。\n\n## 数列\n\n一列数。"
BANK = """question,answer,explanation,subject
求曲线 y=x^2 在 x=1 处切线的斜率,2,由导数的几何意义可得。,数学
等差数列 1、3、5 的公差是多少,2,后项减前项。,数学
设集合 A 是导数为零的点，A 有几个元素,1,解方程。,数学
如图，求导数,3,看图。,数学
速度是位移的导数，求速度,4,求导。,物理
"""


@pytest.fixture
def database(any_database):
    return any_database


async def test_a_paper_gives_no_lesson_and_notes_give_only_their_topics(library):
    await library.add(PAPER.encode(), "数学试卷.md", None)
    await library.add(BANK.encode(), "数学题库.csv", None)
    assert await library.topics("数学", None) == []

    await library.add(NOTES.encode(), "笔记.md", None)
    assert [each.title for each in await library.topics("数学", None)] == ["导数", "数列"]


@pytest.mark.parametrize(
    ("headings", "has_questions", "expected"),
    [
        (
            ["语文", "一、基础·运用", "二、古诗文阅读", "三、名著阅读", "五、作文（40分）"],
            True,
            True,
        ),
        (["Paper 1", "Question 1", "Question 2", "Question 3"], True, True),
        (["Biology", "Section A", "Section B (20 marks)"], False, True),
        (["Algebra", "Surds", "Indices", "Quadratics", "Multiple choice"], True, False),
        (["一、函数", "二、0-1分布", "三、5分钟速记"], False, False),
    ],
)
def test_a_paper_is_told_by_its_structure(headings, has_questions, expected):
    assert topics.is_paper([(each,) for each in headings], has_questions=has_questions) is expected


async def test_a_lesson_finds_its_subjects_questions_by_their_explanations(library, database):
    await library.add(BANK.encode(), "题库.csv", None)

    async def found(title, **more):
        entries = await database.read(
            bank_index.for_lesson, [""], "数学", title, 10, chinese=True, **more
        )
        return [entry.question.stem[:3] for entry in entries]

    assert await found("导数及其应用") == ["设集合", "求曲线"]
    assert await found("导数及其应用", skip=["集合"]) == ["求曲线"]
    assert set(await found("导数与数列")) == {"设集合", "求曲线", "等差数"}
    assert len(await found("数学")) == 3
    assert await found("立体几何") == []
