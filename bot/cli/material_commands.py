"""`homeroom ingest`, `materials`, `parse` and `search`."""

import json
import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, SpinnerColumn

from adapters import keys
from adapters.base import SetupError
from adapters.keys import Key
from adapters.messages import clean
from adapters.text import plain
from bot.settings import Settings
from bot.stores import open_stores
from knowledge import exams, readers, store
from knowledge.errors import BadFile
from knowledge.library import Ingested, Library
from knowledge.readers import SAVE_AS, SUFFIXES
from memory.db.database import Database
from memory.people import roster


async def add_files(
    library: Library, paths: Sequence[Path], class_id: str | None
) -> AsyncIterator[tuple[str, Ingested | BadFile | None]]:
    """Ingest files and folders, and yield each file's name and outcome.

    The outcome is None for a file in a folder that was skipped because of its type.
    """
    seen: dict[str, Path] = {}
    for path, name, asked_for in _files(paths):
        if not asked_for and path.suffix.lower() not in (*SUFFIXES, *SAVE_AS):
            yield name, None
        elif seen.setdefault(name, path) != path:
            yield name, BadFile(f"{path} has the same name as {seen[name]}, so rename one of them.")
        else:
            try:
                yield name, await library.ingest(path, class_id, name)
            except BadFile as error:
                yield name, error


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, str, bool]]:
    for given in paths:
        if not given.is_dir():
            yield given, given.name, True
            continue
        for path in sorted(given.rglob("*")):
            inner = path.relative_to(given)
            if path.is_file() and not any(part.startswith((".", "~$")) for part in inner.parts):
                yield path, inner.as_posix(), False


async def ingest(settings: Settings, paths: Sequence[Path], class_id: str | None) -> bool:
    """True if something was taken in and nothing was refused."""
    taken = refused = 0
    async with open_stores(settings) as (database, library):
        class_id = await _known_class(database, class_id)
        console = Console(stderr=True)
        with Progress(
            SpinnerColumn(),
            *Progress.get_default_columns(),
            console=console,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            disable=not console.is_terminal,
        ) as progress:
            bar = progress.add_task("Reading", total=sum(1 for _ in _files(paths)))
            async for name, outcome in add_files(library, paths, class_id):
                progress.advance(bar)
                taken += isinstance(outcome, Ingested)
                refused += isinstance(outcome, BadFile)
                _report(name, outcome)
            if taken:
                progress.update(bar, visible=False)
                progress.add_task("Indexing", total=None)
                await library.settle()
    if not taken and not refused:
        print(f"Found no file of these types: {', '.join(sorted(SUFFIXES))}.", file=sys.stderr)
    return bool(taken and not refused)


def _report(name: str, outcome: Ingested | BadFile | None) -> None:
    if isinstance(outcome, Ingested):
        questions = f", questions: {outcome.questions}" if outcome.questions else ""
        counts = f"passages: {outcome.passages}{questions}"
        print(f"{outcome.status}: {clean(name)} ({counts})", flush=True)
        for problem in outcome.problems:
            print(clean(f"  {problem}"), file=sys.stderr)
    elif outcome is None:
        print(f"skipped: {clean(name)} (not a type that Homeroom reads)", flush=True)
    else:
        print(clean(str(outcome)), file=sys.stderr)


def parse(path: Path) -> bool:
    """Print a file's questions as a JSON array. False if it cannot be read."""
    try:
        parsed = exams.parse(readers.load(path, path.name), path.name)
    except BadFile as problem:
        print(clean(str(problem)), file=sys.stderr)
        return False
    print(json.dumps(list(map(asdict, parsed.questions)), ensure_ascii=False, indent=2))
    for reason in parsed.problems:
        print(clean(reason.english), file=sys.stderr)
    if not parsed.questions:
        print(clean(f"{path.name} holds no questions."), file=sys.stderr)
    return True


async def manage(settings: Settings, class_id: str | None, remove: str | None, log: bool) -> None:
    async with open_stores(settings) as (database, library):
        class_id = await _known_class(database, class_id)
        if remove is not None:
            if not await library.remove(remove, class_id):
                owner = f"the class {class_id}" if class_id else "the shared library"
                raise SetupError(
                    f"There is no {remove} in {owner}; `homeroom materials` lists all."
                )
            await library.settle()
            print(f"removed: {remove}")
        elif log:
            for entry in await database.read(store.logged, [class_id] if class_id else None):
                print(json.dumps(entry, ensure_ascii=False))
        else:
            for document in await library.documents([class_id] if class_id else None):
                counts = f"passages: {document.passages}, questions: {document.questions}"
                print(clean(f"{document.class_id or 'shared'}: {document.name} ({counts})"))


async def search(
    settings: Settings, queries: Iterable[str], top_k: int, as_json: bool, class_id: str | None
) -> None:
    async with open_stores(settings) as (database, library):
        class_id = await _known_class(database, class_id)
        await library.settle()
        for query in queries:
            hits = await library.search(
                query, [class_id] if class_id else None, top_k, threshold=False
            )
            if as_json:
                print(json.dumps([asdict(hit) for hit in hits], ensure_ascii=False), flush=True)
                continue
            for hit in hits:
                place = ", ".join(
                    filter(None, [hit.source, f"page {hit.page}" if hit.page else "", hit.section])
                )
                print(clean(f"{hit.score:.2f}  {place}\n{plain(hit.text)}\n"), flush=True)
            if not hits:
                print("Nothing found.", flush=True)


async def _known_class(database: Database, given: str | None) -> str | None:
    """Find a class's id from its id, group number or title. A full id need not be known yet."""
    if given is None:
        return None
    known = await database.read(roster.all_classes)
    classes = [group for group in known if not group.id.startswith(roster.SANDBOX_PREFIX)]
    moved = await database.read(roster.moved)
    matches = [
        group.id
        for group in classes
        if given in (group.id, group.chat_id, group.title)
        or given.removeprefix(keys.prefix(group.platform)) == moved.get(group.id)
    ]
    if len(matches) == 1:
        return matches[0]
    platform, chat_id, _ = Key.parse(given)
    if chat_id and platform in ("telegram", "discord", "qq", "qqbot"):
        print(f"The class {given} has not spoken to Homeroom yet; check the id.", file=sys.stderr)
        return given
    listed = "; ".join(f"{group.id} ({group.title})" for group in classes) or "none yet"
    raise SetupError(
        f"--class needs an id like telegram:-1001234, which /settings shows a tutor "
        f"(known: {listed})."
    )
