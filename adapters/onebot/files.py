"""Fetches attachments. The client may be on another machine, so its file paths are never read."""

import base64
import contextlib
import json
from collections.abc import Awaitable, Callable
from typing import Any

from adapters.base import TooLarge, Unavailable
from adapters.download import download
from adapters.messages import Attachment

# As base64 it must fit one 16 MiB socket frame, or the connection is closed.
_MAX_INLINE = 10 * 2**20
_WEB = ("http://", "https://")


async def fetch(attachment: Attachment, limit: int, ask: Callable[..., Awaitable[Any]]) -> bytes:
    """`ask` makes an API call, and gives None if that fails."""
    if attachment.size > limit:
        raise TooLarge
    place = json.loads(attachment.ref)
    if attachment.kind == "voice":
        # Its address gives SILK, which only QQ plays.
        return await _read(await ask("get_record", 20, file=place["id"], out_format="mp3"), limit)
    with contextlib.suppress(Unavailable):
        return await _read(place, limit)
    if attachment.kind == "photo":
        return await _read(await ask("get_image", 20, file=place["id"]), limit)
    if place["group"]:
        found = await ask("get_group_file_url", group_id=int(place["group"]), file_id=place["id"])
    else:
        found = await ask("get_private_file_url", file_id=place["id"])
    if not found and 0 < attachment.size <= _MAX_INLINE:
        found = await ask("get_file", 20, file_id=place["id"])
    return await _read(found, limit)


async def _read(found: object, limit: int) -> bytes:
    if isinstance(found, dict) and found.get("base64"):
        try:
            data = base64.b64decode(found["base64"])
        except (ValueError, TypeError):
            raise Unavailable("the OneBot client sent a damaged file") from None
        if len(data) > limit:
            raise TooLarge
        return data
    if isinstance(found, dict) and str(found.get("url")).startswith(_WEB):
        return await download(found["url"], limit)
    raise Unavailable("the OneBot client did not hand the file over")
