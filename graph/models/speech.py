"""Voice notes in and out, through OpenAI-compatible audio endpoints. A failure gives None."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx

from adapters.messages import File, clean
from graph.models import Endpoint

log = logging.getLogger(__name__)

MAX_SPOKEN = 1500
# Endpoints go by the file's name, which platforms often leave out.
_FORMATS = {b"OggS": "ogg", b"RIFF": "wav", b"ftyp": "m4a", b"fLaC": "flac", b"#!AMR": "amr"}


@dataclass(frozen=True, slots=True)
class Speech:
    listener: Endpoint | None
    speaker: Endpoint | None
    voice: str
    # Turns Markdown into the words to be spoken.
    plain: Callable[[str], str]

    async def listen(self, audio: bytes) -> str | None:
        suffix = next((name for mark, name in _FORMATS.items() if mark in audio[:8]), "mp3")
        model = self.listener and self.listener.model
        files = {"file": (f"voice.{suffix}", audio)}
        response = await _post(self.listener, "transcriptions", data={"model": model}, files=files)
        try:
            return clean(response.json()["text"]).strip() if response else None
        except (ValueError, KeyError, TypeError):
            return None

    async def speak(self, markdown: str) -> File | None:
        if not self.speaker:
            return None
        words = (await asyncio.to_thread(self.plain, markdown))[:MAX_SPOKEN]
        body = {"model": self.speaker.model, "voice": self.voice, "response_format": "mp3"}
        response = await _post(self.speaker, "speech", json={**body, "input": words})
        return File.of("voice", "answer.mp3", response.content) if response else None


async def _post(endpoint: Endpoint | None, path: str, **request: Any) -> httpx.Response | None:
    if endpoint is None:
        return None
    try:
        async with httpx.AsyncClient(timeout=30, headers=endpoint.headers) as client:
            response = await client.post(f"{endpoint.base_url}/audio/{path}", **request)
    except httpx.HTTPError:
        log.warning(endpoint.complaint(None))
        return None
    if not response.is_success or not response.content:
        log.warning(endpoint.complaint(response.status_code))
        return None
    return response
