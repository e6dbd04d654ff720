"""Files that real teachers made, which are not part of the project."""

import asyncio

import pytest

from tests.support.paths import PUBLIC_DATA

DOCUMENTS = PUBLIC_DATA / "documents"
# A question, the file and page that answer it, and words of that answer.
ASKED = [
    ("How do I cast an input to a float?", "cs_lesson_2_01.docx", None, "float(num)"),
    ("How do I set my name and email in git?", "git_slides.pptx", 12, "user.email"),
    ("What does git status show?", "git_slides.pptx", 24, "status of the working directory"),
    ("Who discovered helium?", "periodic_table.csv", None, "discovered_by: Pierre Janssen"),
    ("What is Chebyshev's inequality?", "probability_refresher.pdf", 2, "≤ 1/(k^2)"),
    ("What is the central limit theorem?", "probability_refresher.pdf", 3, "N(µ, σ/(√n))"),
    ("Who was Mrs. Southcott?", "scanned_novel_page.pdf", 1, "five-and-twentieth blessed birthday"),
    ("Which species were collected in 2013?", "sorting_exercise.xlsx", None, "2013; Date_Coll"),
    ("什么是链式法则？", "微积分.md", None, r"\frac{dy}{du} \frac{du}{dx}"),
    ("大数定律是什么？", "概率_gbk.txt", None, "随着投掷次数的增加"),
    ("什么是估计器的偏差？", "概率统计复习.pdf", 2, "期望值和真实值间的差距"),
    ("圆锥的母线长怎么求？", "试卷首页.pdf", 1, "其侧面展开图为一个半圆"),
]


@pytest.mark.slow
@pytest.mark.skipif(not DOCUMENTS.exists(), reason="the shared documents are absent")
async def test_a_question_about_each_document_finds_its_page(library):
    paths = sorted(DOCUMENTS.iterdir())
    assert {path.name for path in paths} == {name for _, name, _, _ in ASKED}
    await asyncio.gather(*(library.ingest(path, None) for path in paths))
    for question, name, page, words in ASKED:
        [hit] = await library.search(question, [], 1)
        assert (hit.source, hit.page) == (name, page), question
        assert words in hit.text, question
