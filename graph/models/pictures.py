"""Pictures in a request, and learning whether an endpoint sees them."""

import asyncio
import base64
import io
import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from graph.models.endpoint import Endpoint
from graph.models.faults import Fault

log = logging.getLogger(__name__)

# What a model is told to reply when the picture that it was promised is not there.
MISSING = "[[NO_PICTURE]]"
TEST_NUMBER = "4729"
_COPY = re.compile(r"<photo>(.*?)(?:</photo>|\Z)", re.S | re.I)
# The statuses with which servers refuse a picture: llama.cpp's is 500, and OpenRouter's 404.
_REFUSALS = tuple(f"http {status}" for status in (400, 404, 415, 422, 500, 501))


@dataclass(frozen=True, slots=True)
class WithPictures:
    """The content of a message that has pictures. Each is a JPEG."""

    text: str
    pictures: Sequence[bytes]
    # Is given what the model writes between <photo> tags, which is no part of its reply.
    on_copy: Callable[[str], None] | None = None

    def parts(self) -> list[dict[str, Any]]:
        encoded = (base64.b64encode(picture).decode() for picture in self.pictures)
        shown = [
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{each}"}}
            for each in encoded
        ]
        return [*shown, {"type": "text", "text": self.text}] if self.text else shown


def split_copy(text: str) -> tuple[str, str]:
    """A reply without the model's copy of the photos, and that copy."""
    copies = dict.fromkeys(each.strip() for each in _COPY.findall(text))
    return _COPY.sub("", text).strip(), "\n\n".join(filter(None, copies))


def shown_so_far(text: str) -> str:
    """What a draft may show of an unfinished reply."""
    text = _COPY.sub("", text).strip()
    for mark in ("<photo>", MISSING):
        for length in range(len(mark), 0, -1):
            text = text.removesuffix(mark[:length])
    return "" if MISSING in text else text


def number_to_read() -> WithPictures:
    """A question that only a model that sees can answer."""
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (448, 224), "white")
    ImageDraw.Draw(picture).text((224, 112), TEST_NUMBER, "black", anchor="mm", font_size=120)
    picture.save(jpeg := io.BytesIO(), "JPEG")
    return WithPictures("Which number is in the picture? Reply with its digits.", [jpeg.getvalue()])


def is_read(reply: str) -> bool:
    """Whether this is the right reply to `number_to_read`."""
    return TEST_NUMBER in re.sub(r"\D", "", reply)


# Asks the endpoint one plain question, and returns its reply.
Ask = Callable[[str | WithPictures], Awaitable[str]]


class Sight:
    """An endpoint is taken to see until a picture of Homeroom's own shows that it does not.

    A student's photo proves nothing: it may be too large, or tell the model to deny that it came.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._setting = endpoint.setting
        self.is_blind = endpoint.sees == "off"
        self._takes_pictures = False
        self._reads_them = False

    @property
    def fault(self) -> Fault:
        return Fault("no pictures", f"{self._setting}_MODEL cannot see pictures.")

    async def refused(self, fault: Fault, ask: Ask) -> None:
        """A request with pictures has failed. Find out whether any picture would."""
        if self._takes_pictures or fault.cause not in _REFUSALS:
            return
        try:
            await ask(await asyncio.to_thread(number_to_read))
            self._takes_pictures = True
        except Fault as again:
            if again.cause in _REFUSALS:
                # This raises if the server is refusing everything.
                await ask("Reply: OK")
                self._learn("refuses")

    async def test(self, ask: Ask) -> None:
        """Some servers drop a picture and answer all the same. Find out whether this one does."""
        if self._reads_them:
            return
        reply = await ask(await asyncio.to_thread(number_to_read))
        self._reads_them = is_read(reply)
        if not self._reads_them:
            self._learn("ignores")

    def _learn(self, verb: str) -> None:
        if not self.is_blind:
            log.warning("%s_MODEL %s pictures, so it is sent no more.", self._setting, verb)
        self.is_blind = True
