"""`homeroom backup` and `homeroom restore`."""

import asyncio
import contextlib
import json
import logging
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from filelock import FileLock, Timeout
from sqlalchemy import Connection
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, StatementError

from adapters.base import SetupError
from bot.settings import Settings
from bot.stores import connect, data_folder, database_setting, explained
from knowledge.index.chroma import ChromaIndex
from knowledge.threads import detached
from memory.db import backup as copies
from memory.db.backup import Manifest
from memory.db.database import Database

log = logging.getLogger(__name__)

PROMPTS = "prompts/"
PROMPTS_MB = 50
CHROMA_SECONDS = 60
# The ways in which reading a bad zip or manifest fails.
_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


def backup(settings: Settings, path: Path | None) -> str:
    """Write a backup, and say what was written."""
    path = path or Path()
    nothing = SetupError(f"There is nothing to back up in {database_setting(settings)}.")
    try:
        if path.is_dir():
            path /= time.strftime("homeroom-%Y-%m-%d-%H%M%S.zip")
        if not (settings.database_url or (settings.data_dir / "homeroom.db").exists()):
            raise nothing
        with (
            _new_file(path) as partial,
            _database(settings) as database,
            ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            if not (manifest := database.read_blocking(copies.dump, archive, time.time())):
                raise nothing
            prompts = _own_prompts(settings.prompts)
            for file in prompts:
                archive.write(file, PROMPTS + file.relative_to(settings.prompts).as_posix())
    except OSError as error:
        raise SetupError(f"No backup was written to {path}: {error.strerror}.") from None
    return f"Backed up {_amount(manifest, len(prompts))} to {path}."


async def restore(settings: Settings, path: Path, replace: bool) -> str:
    """Bring a backup back, or change nothing. Says what was restored."""
    with contextlib.ExitStack() as stack:
        archive, manifest, prompts = _open(path, stack)
        folder = data_folder(settings)
        try:
            for name in ("serve.lock", "chroma.lock"):
                stack.enter_context(FileLock(folder / name, timeout=0))
            database = stack.enter_context(_database(settings))
            staged = _stage(archive, prompts, settings.prompts, replace, stack)

            def load(sql: Connection) -> set[str]:
                try:
                    return copies.load(sql, archive, manifest, replace)
                except StatementError as error:
                    bad_row = isinstance(error, IntegrityError | DataError)
                    if bad_row or not isinstance(error, DBAPIError):
                        raise copies.Damaged from error
                    raise

            retired = await database.write(load)
        except (Timeout, copies.InUse):
            raise SetupError("Homeroom is running on this data, so stop it first.") from None
        except copies.Occupied:
            name = database_setting(settings)
            raise SetupError(
                f"The database in {name} has data, which --replace would erase."
            ) from None
        except copies.Damaged:
            raise SetupError(f"{path} is damaged, so nothing was restored.") from None
        except OSError as error:
            raise SetupError(f"Nothing was restored: {_cause(error)}.") from None
        for partial, target in staged.items():
            partial.replace(target)
        for index in (folder / "chroma", *folder.glob("keywords-*")):
            shutil.rmtree(index, ignore_errors=True)
        if settings.chroma_url and retired:
            await _drop_collections(ChromaIndex(database, folder, settings.chroma_url), retired)
    return (
        f"Restored {_amount(manifest, len(prompts))} as of {manifest.made_at:%Y-%m-%d %H:%M} (UTC)."
        "\nRepeat any /forget made since then, and look over `homeroom token --list`."
    )


@contextlib.contextmanager
def _database(settings: Settings) -> Iterator[Database]:
    """Open the database without migrating it, so that the old version can still run afterwards."""
    with contextlib.closing(connect(settings)) as database, explained(settings):
        yield database


@contextlib.contextmanager
def _partial(beside: Path) -> Iterator[Path]:
    """A temporary file that only its owner can read. It is deleted unless it has been moved."""
    handle, name = tempfile.mkstemp(".partial", ".homeroom-", beside.parent)
    os.close(handle)
    try:
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


@contextlib.contextmanager
def _new_file(path: Path) -> Iterator[Path]:
    """Yield a temporary file that appears at `path` once complete. Never overwrites a file."""
    taken = SetupError(f"{path} exists already, so choose another name.")
    if os.path.lexists(path):
        raise taken
    with _partial(path) as partial:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        try:
            os.link(partial, path)
        except OSError:
            if os.path.lexists(path):
                raise taken from None
            # Some disks, such as a memory stick, have no hard links.
            partial.rename(path)


def _own_prompts(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and _plain(file.relative_to(folder).as_posix())
    ]
    if sum(file.stat().st_size for file in files) > PROMPTS_MB * 2**20:
        raise SetupError(f"The prompts folder ({folder}) holds more than {PROMPTS_MB} MB.")
    if unreadable := [file for file in files if not os.access(file, os.R_OK)]:
        raise SetupError(f"No backup was written, as {unreadable[0]} cannot be read.")
    return files


def _plain(name: str) -> bool:
    """Whether a path stays inside its folder on every system, and is not hidden."""
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and not any(p[0] == "." for p in path.parts)


def _open(path: Path, stack: contextlib.ExitStack) -> tuple[ZipFile, Manifest, list[str]]:
    """Open and check a whole backup. Returns the archive, its manifest and its prompts' names."""
    try:
        archive = stack.enter_context(ZipFile(path))
        with archive.open(copies.MANIFEST) as file:
            fields = json.loads(file.read(2**20))
        if not isinstance(fields, dict) or fields["product"] != "homeroom":
            raise BadZipFile
        if fields["format"] != copies.FORMAT or fields["revision"] not in copies.revisions():
            raise SetupError(f"{path} was made by a newer Homeroom, so upgrade this one.")
        manifest = Manifest.model_validate(fields)
        prompts = [entry for entry in archive.infolist() if entry.filename.startswith(PROMPTS)]
        names = [entry.filename.removeprefix(PROMPTS) for entry in prompts if not entry.is_dir()]
        too_large = sum(entry.file_size for entry in prompts) > PROMPTS_MB * 2**20
        if too_large or not all(map(_plain, names)) or archive.testzip():
            raise BadZipFile
    except _UNREADABLE:
        raise SetupError(f"{path} is damaged, or is not a Homeroom backup.") from None
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror or 'it is damaged'}.") from None
    return archive, manifest, names


def _stage(
    archive: ZipFile, names: list[str], folder: Path, replace: bool, stack: contextlib.ExitStack
) -> dict[Path, Path]:
    """Write changed prompt files under temporary names, to be renamed after the SQL commit."""
    changed = {}
    for name in names:
        target, data = folder / name, archive.read(PROMPTS + name)
        if target.exists() and target.read_bytes() == data:
            continue
        if target.exists() and not replace:
            raise SetupError(f"{target} differs from the backup's, and --replace would erase it.")
        changed[target] = data
    staged = {}
    for target, data in changed.items():
        for parent in reversed(target.parents):
            if not parent.exists():
                parent.mkdir()
                stack.callback(_remove_if_empty, parent)
        partial = stack.enter_context(_partial(target))
        partial.write_bytes(data)
        staged[partial] = target
    return staged


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


async def _drop_collections(chroma: ChromaIndex, library_ids: set[str]) -> None:
    """Delete the old libraries' Chroma collections, which /forget would no longer find."""
    prefixes = tuple(f"{kind}-{id_}-" for id_ in library_ids for kind in ("homeroom", "recall"))

    def drop(client: Any) -> None:
        for collection in client.list_collections():
            if collection.name.startswith(prefixes):
                client.delete_collection(collection.name)

    try:
        async with asyncio.timeout(CHROMA_SECONDS):
            await detached(lambda: chroma.lend(drop))
    except Exception:
        log.warning(
            "The Chroma at HOMEROOM_CHROMA_URL cannot be used, so it keeps unused collections "
            "whose names start with %s.",
            " or ".join(prefixes),
        )
    finally:
        chroma.close()


def _cause(error: OSError) -> str:
    return f"{error.strerror} ({error.filename})" if error.filename else str(error.strerror)


def _amount(manifest: Manifest, prompts: int) -> str:
    files = f" and {prompts} prompt file{'s' * (prompts != 1)}" if prompts else ""
    return f"{sum(manifest.rows.values()):,} rows{files}"
