import pytest

from knowledge import chunks, exams, readers, screening
from tests.support.screening_cases import CASES, PEOPLE
from tests.support.tables import saved

TEXT_FORMATS = (".csv", ".md", ".tabs.txt")


def holds(name, content):
    parsed = exams.parse(content, name, readers.read_bytes(content, name))
    return screening.holds(name, chunks.split(parsed.keyless)[1], parsed.questions)


@pytest.mark.parametrize("stem, title, content, wanted", CASES, ids=[case[0] for case in CASES])
def test_marks_contacts_and_keys_are_told_from_teaching_files(stem, title, content, wanted):
    if isinstance(content, str):
        assert holds(f"{stem}.txt", content.encode()) == wanted
        return
    found = {suffix: holds(stem + suffix, saved(content, suffix, title)) for suffix in TEXT_FORMATS}
    assert found == dict.fromkeys(TEXT_FORMATS, wanted)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".xlsx", ".docx", ".pdf"])
async def test_a_sheet_of_marks_is_for_tutors_in_any_format(library, suffix):
    _, title, rows = PEOPLE[1]
    added = await library.add(saved(rows, suffix, title), f"Book1{suffix}", "qq:1")
    assert (added.audience, added.holds) == ("tutors", "people")
    assert await library.search("Tom Fielding", ["qq:1"], threshold=False) == []
