"""Clears what embedded Chroma leaves on disk.

Chroma keeps the folder of a deleted collection. It also fills an index's unused space from
uninitialised memory, which can hold any message that this process has handled.
"""

import contextlib
import logging
import shutil
import sqlite3
import struct
from pathlib import Path
from typing import Any

from knowledge.library import Library
from knowledge.threads import CHROMA_UPKEEP

log = logging.getLogger(__name__)

# hnswlib's header: its version, then among others the count of vectors and the bytes for each.
_HEADER = struct.Struct("<i16xQQ")


async def scrub(library: Library) -> bool:
    """Clear embedded Chroma's leftovers; False if that failed. A Chroma server is left alone."""
    chroma = library.recollections._chroma
    if chroma.remote or chroma.unused:
        return True
    try:
        return await CHROMA_UPKEEP.run(chroma.lend, _scrub)
    except Exception as error:
        log.warning("Chroma's files could not be cleared of leftovers.", exc_info=error)
        return False


def _scrub(client: Any) -> None:
    folder = Path(client.get_settings().persist_directory).absolute()
    address = f"{(folder / 'chroma.sqlite3').as_uri()}?mode=ro"
    with contextlib.closing(sqlite3.connect(address, uri=True)) as sql:
        live = {segment for (segment,) in sql.execute("SELECT id FROM segments")}
    for header in list(folder.glob("*/header.bin")):
        if header.parent.name not in live:
            shutil.rmtree(header.parent)
            continue
        version, count, size = _HEADER.unpack_from(header.read_bytes())
        if version != 1:
            raise ValueError("an index in a format that is not known")
        for name, used in (("data_level0.bin", count * size), ("length.bin", count * 4)):
            path = header.with_name(name)
            with path.open("r+b") as file:
                file.seek(used)
                file.write(bytes(max(path.stat().st_size - used, 0)))
