import asyncio
import shutil

import pytest

from knowledge.library import Document, Ingested


@pytest.fixture
def database(any_database):
    return any_database


@pytest.mark.parametrize("with_vectors", [False, True])
async def test_one_class_never_sees_another(open_library, endpoint, note, with_vectors):
    library = await (open_library(endpoint.settings) if with_vectors else open_library())
    for class_id, name in [("qq:1", "one"), ("qq:10", "ten"), (None, "shared")]:
        await library.ingest(note(f"{name}.md", f"# Cars\n\nCar {name}."), class_id)
    await library.settle()

    for class_ids, names in [
        (["qq:1"], {"one.md", "shared.md"}),
        (["qq:2"], {"shared.md"}),
        ([], {"shared.md"}),
        (None, {"one.md", "ten.md", "shared.md"}),
    ]:
        hits = await library.search("automobile" if with_vectors else "car", class_ids)
        assert {hit.source for hit in hits} == names
        assert {topic.source for topic in await library.topics("cars", class_ids)} == names
        assert {document.name for document in await library.documents(class_ids)} == names


async def test_a_changed_file_replaces_its_passages(library, note):
    name = "week 1/cells.md"
    path = note("upload.md", "Mitochondria make energy.")
    assert await library.ingest(path, "a", name) == Ingested(name, "added", 1)
    assert (await library.ingest(path, "a", name)).status == "unchanged"
    assert (await library.search("mitochondria", ["a"]))[0].source == "cells.md"

    changed = await library.ingest(note("upload.md", "Ribosomes make protein."), "a", name)

    assert changed.status == "replaced"
    assert await library.search("mitochondria", ["a"], threshold=False) == []
    assert await library.search("ribosomes", ["a"])
    assert await library.documents(["a"]) == [Document(name, "a", 1)]


async def test_simultaneous_ingests_leave_one_document_and_no_absolute_path(library, note):
    paths = [note(f"{number}.md", f"Version {number}") for number in range(6)]

    await asyncio.gather(*(library.ingest(path, None, str(paths[0])) for path in paths))

    assert await library.documents(None) == [Document("0.md", None, 1)]


@pytest.mark.parametrize("damage", ["deleted", "garbled"])
async def test_indexes_are_rebuilt_from_sql(
    open_library, endpoint, note, tmp_path, caplog, damage, monkeypatch
):
    monkeypatch.setattr("knowledge.index.vectors.TABLE_NUMBERS", 0)
    library = await open_library(endpoint.settings)
    await library.ingest(note("cars.md", "A car."), None)
    await library.settle()
    await library.close()
    if damage == "deleted":
        shutil.rmtree(tmp_path / "index")
    for name in ["*/meta.json", "chroma/*/chroma.sqlite3"]:
        for path in (tmp_path / "index").glob(name):
            path.write_bytes(b"garbled" * 100)

    library = await open_library(endpoint.settings)
    await library.settle()

    assert await library.search("automobile", [])
    assert await (await open_library()).search("car", [])
    assert "HOMEROOM_" not in caplog.text
