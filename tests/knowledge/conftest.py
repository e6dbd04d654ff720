import pytest

from knowledge.library import SAMPLE, EmbeddingSettings, Library
from tests.support.fakes.embeddings import FakeEmbeddings

KEYWORDS = EmbeddingSettings(model="none")


@pytest.fixture
def endpoint():
    with FakeEmbeddings() as server:
        server.settings = EmbeddingSettings(server.url, server.api_key, "words")
        yield server


@pytest.fixture
async def open_library(database, tmp_path):
    opened = []

    async def open_library(embedding=KEYWORDS, *, database=database, **options):
        options.setdefault("models_folder", tmp_path / "models")
        opened.append(Library(database, tmp_path / "index", embedding, **options))
        await opened[-1].start()
        return opened[-1]

    yield open_library
    for library in opened:
        await library.close()


@pytest.fixture
async def library(open_library):
    return await open_library()


@pytest.fixture
async def sample(library):
    for path in SAMPLE.iterdir():
        await library.ingest(path, None)
    return library


@pytest.fixture
def note(tmp_path):
    def note(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return note
