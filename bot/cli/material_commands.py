"""`homeroom ingest`, `materials`, `parse` and `search`."""

import json
import shlex
import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, SpinnerColumn
from sqlalchemy import Connection

from adapters import keys
from adapters.base import SetupError
from adapters.keys import Key
from adapters.messages import clean
from adapters.text import plain
from bot.settings import Settings
from bot.stores import open_stores
from knowledge import exams, readers, store
from knowledge.errors import BadFile, NeedsConfirming
from knowledge.library import Ingested, Library
from knowledge.readers import SAVE_AS, SUFFIXES
from knowledge.types import Audience, Document, TutorsHit
from memory.db.database import Database
from memory.people import roster

_HOLDS = {"people": "a table of people with marks or contact details", "key": "an answer key"}


async def add_files(
    library: Library,
    paths: Sequence[Path],
    class_id: str | None,
    audience: Audience | None = None,
    confirmed: bool = False,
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
                yield (
                    name,
                    await library.ingest(
                        path, class_id, name, audience=audience, confirmed=confirmed
                    ),
                )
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


async def ingest(
    settings: Settings,
    paths: Sequence[Path],
    class_id: str | None,
    audience: Audience | None = None,
    confirmed: bool = False,
) -> bool:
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
            async for name, outcome in add_files(library, paths, class_id, audience, confirmed):
                progress.advance(bar)
                taken += isinstance(outcome, Ingested)
                refused += isinstance(outcome, BadFile)
                _report(name, outcome)
                if isinstance(outcome, Ingested) and outcome.audience == "tutors" != audience:
                    print(clean(_why_kept_back(outcome, class_id)), file=sys.stderr)
                    refused += audience == "class"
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
        counts = f"passages: {outcome.passages}{questions}{_audience(outcome)}"
        print(f"{outcome.status}: {clean(name)} ({counts})", flush=True)
        for problem in outcome.problems:
            print(clean(f"  {problem}"), file=sys.stderr)
    elif outcome is None:
        print(f"skipped: {clean(name)} (not a type that Homeroom reads)", flush=True)
    else:
        print(clean(str(outcome)), file=sys.stderr)


def _audience(file: Ingested | Document) -> str:
    return ", tutors only" if file.audience == "tutors" else ""


def _why_kept_back(file: Ingested, class_id: str | None) -> str:
    why = f"It looks like {_HOLDS[file.holds]}." if file.holds else "It was for tutors only before."
    words = ["homeroom", "materials", *(["--class", class_id] if class_id else [])]
    words += ["--file", file.name, "--audience", "class", *["--confirm"] * (file.holds == "people")]
    return f"  {why} To show it to students: {shlex.join(words)}"


def advice(sql: Connection) -> list[str]:
    """For `doctor`: the files that wait for someone to decide who may see them."""
    held = store.undecided(sql, store.owners(sql))
    names = ", ".join(material.name for material in held[:5]) + ", …" * (len(held) > 5)
    note = (
        f"Files that look like marks, contact details or answer keys are held back from students "
        f"({len(held)}): {names}. Decide who may see each on the console's Materials page, or with "
        f"`homeroom materials --file NAME --audience class|tutors`."
    )
    return [clean(note)] if held else []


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


async def manage(
    settings: Settings,
    class_id: str | None,
    remove: str | None,
    log: bool,
    audience: Audience | None = None,
) -> None:
    async with open_stores(settings) as (database, library):
        class_id = await _known_class(database, class_id)
        if remove is not None:
            if not await library.remove(remove, class_id):
                raise _no_such_file(remove, class_id)
            await library.settle()
            print(f"removed: {remove}")
        elif log:
            for entry in await database.read(store.logged, [class_id] if class_id else None):
                print(json.dumps(entry, ensure_ascii=False))
        else:
            own = await _tutors_of(database, class_id)
            for document in await library.documents([class_id] if class_id else None, own):
                if audience in (None, document.audience):
                    print(clean(_line(document)))


def _line(document: Document) -> str:
    facts = f"passages: {document.passages}, questions: {document.questions}{_audience(document)}"
    facts += " until someone decides" * document.undecided
    facts += f"; looks like {_HOLDS[document.holds]}" if document.holds else ""
    return f"{document.class_id or 'shared'}: {document.name} ({facts})"


async def set_audience(
    settings: Settings, class_id: str | None, name: str, audience: Audience, confirmed: bool
) -> None:
    async with open_stores(settings) as (database, library):
        class_id = await _known_class(database, class_id)
        try:
            if not await library.set_audience(name, class_id, audience, confirmed=confirmed):
                raise _no_such_file(name, class_id)
        except NeedsConfirming:
            raise SetupError(
                f"{name} looks like {_HOLDS['people']}. To let any student read every row of it, "
                f"add --confirm."
            ) from None
        await library.settle()
        print(clean(f"{'tutors only' if audience == 'tutors' else 'for the class'}: {name}"))


def _no_such_file(name: str, class_id: str | None) -> SetupError:
    owner = f"the class {class_id}" if class_id else "the shared library"
    return SetupError(f"There is no {name} in {owner}; `homeroom materials` lists all.")


async def _tutors_of(database: Database, class_id: str | None) -> list[str]:
    return [store.SHARED, class_id] if class_id else await database.read(store.owners)


async def search(
    settings: Settings,
    queries: Iterable[str],
    top_k: int,
    as_json: bool,
    class_id: str | None,
    audience: Audience = "class",
) -> None:
    async with open_stores(settings) as (database, library):
        class_id = await _known_class(database, class_id)
        await library.settle()
        own = await _tutors_of(database, class_id) if audience == "tutors" else []
        for query in queries:
            hits = await library.search(
                query, [class_id] if class_id else None, top_k, threshold=False, tutors_of=own
            )
            if as_json:
                print(json.dumps([asdict(hit) for hit in hits], ensure_ascii=False), flush=True)
                continue
            for hit in hits:
                place = ", ".join(
                    filter(None, [hit.source, f"page {hit.page}" if hit.page else "", hit.section])
                )
                place += " (tutors only)" * isinstance(hit, TutorsHit)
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
