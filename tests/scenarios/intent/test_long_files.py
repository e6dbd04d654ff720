"""A file sent with a question is read only as far as the turn can use, and the student is told."""

import pytest

from tests.support.documents import book

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("caption", "notice"),
    [
        ("can u explain the first bit", "I read book.pdf only as far as page 6 of 1200."),
        ("老师这个看不懂，讲一下", "book.pdf 共 1200 页，我只读到第 6 页。"),
    ],
)
async def test_a_book_is_read_as_far_as_the_model_is_shown(school, model, caption, notice):
    answer = await school.whisper(school.student, caption, attach=("file", "book.pdf", book(1200)))

    assert notice in answer.text
    assert "Leaf6Line1 " in model.requests[0].everything
    assert "Leaf7Line" not in model.requests[0].everything
    assert "The rest of this file was not read" in model.requests[0].last


async def test_a_short_file_is_read_whole_with_no_notice(school, model):
    answer = await school.whisper(school.student, "explain", attach=("file", "a.pdf", book(3)))

    assert "I read" not in answer.text
    assert "Leaf3Line30 " in model.requests[0].everything


async def test_a_file_that_no_longer_fits_is_named(school, model):
    def album():
        files = {"a.txt": b"First things. " * 1000, "b.txt": b"Second things."}
        for name, data in files.items():
            caption = "explain these" if name == "a.txt" else None
            school.tg.say(school.student, caption, attach=("file", name, data), media_group_id="1")

    answer = (await school.after(album))[-1]

    assert "only the first 12000 characters of a.txt" in answer.text
    assert "I did not read b.txt" in answer.text
