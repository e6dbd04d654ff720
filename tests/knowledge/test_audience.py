import pytest

from knowledge.index import vectors

CLASS, OTHER = "telegram:-100", "telegram:-200"
CARS = b"# Cars\n\nA car is a car."
PAPER = "2021 年数学试卷\n\n一、选择题\n17. 等差数列的公差是（ ）\nA. 1 B. 2 C. 3 D. 4\n".encode()


@pytest.fixture
def database(any_database):
    return any_database


async def sources(library, query, class_ids=(CLASS,), **more):
    return [hit.source for hit in await library.search(query, class_ids, threshold=False, **more)]


@pytest.mark.parametrize("owner", [CLASS, None])
async def test_a_file_for_tutors_is_reached_only_by_naming_its_tutors(library, owner):
    await library.add(CARS, "cars.md", owner, audience="tutors")
    await library.add(PAPER, "卷.txt", owner, audience="tutors")
    for class_ids, tutors_of in [([CLASS], []), ([], []), (None, []), ([CLASS], [OTHER])]:
        assert await sources(library, "car", class_ids, tutors_of=tutors_of) == []
        assert await library.named_questions("2021 年第 17 题", class_ids, tutors_of) == []
        assert await library.topics("cars", class_ids, tutors_of) == []
        assert await library.documents(class_ids, tutors_of) == []
    own = [owner or ""]
    assert await sources(library, "car", tutors_of=own) == ["cars.md"]
    assert len(await library.named_questions("2021 年第 17 题", [CLASS], own)) == 1
    assert [each.audience for each in await library.documents([CLASS], own)] == ["tutors"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "query, numbers", [("car", 10**6), ("automobile", 10**6), ("automobile", 0)]
)
async def test_every_index_follows_a_change_of_audience(
    open_library, endpoint, monkeypatch, query, numbers
):
    monkeypatch.setattr(vectors, "TABLE_NUMBERS", numbers)
    library = await open_library(endpoint.settings)
    await library.add(CARS, "cars.md", CLASS, audience="tutors")
    await library.settle()
    assert await sources(library, query) == []
    await library.set_audience("cars.md", CLASS, "class")
    await library.settle()
    assert await sources(library, query) == ["cars.md"]
    await library.set_audience("cars.md", CLASS, "tutors")
    assert await sources(library, query) == []
    await library.settle()
    assert await sources(library, query) == []
    assert await sources(library, query, tutors_of=[CLASS]) == ["cars.md"]


async def test_a_new_version_of_a_file_for_tutors_is_for_tutors_too(library):
    await library.add(CARS, "cars.md", CLASS, audience="tutors")
    for content in (CARS, CARS + b"\n", CARS + b" So is a van."):
        assert (await library.add(content, "cars.md", CLASS)).audience == "tutors"
        assert await sources(library, "car") == []
