"""Sends one part: as a passive reply if it can, else as an active message."""

import itertools
import logging
import random
import time
from typing import Any

import httpx
from nonebot.adapters.qq.exception import ActionFailed, ApiNotAvailable, AuditException

from adapters.base import (
    PROXY_DOUBTS,
    Held,
    OutcomeUnknown,
    Part,
    RetryLater,
    Undeliverable,
    Unreachable,
)
from adapters.messages import Chat, File
from adapters.qqbot.budget import Budget, Slot
from adapters.qqbot.client import Client, Refused, error_code
from adapters.qqbot.render import UPLOAD_LIMIT, keyboard, without_links

log = logging.getLogger(__name__)

_TEXT, _MARKDOWN, _MEDIA = 0, 2, 7
# A voice note that is refused may still go as a file.
_FILE_TYPES = {"photo": (1,), "voice": (3, 4), "file": (4,)}

_REPEATED_SEQ = 40054005
_LINK_REFUSED = 40054010
_BOT_OFFLINE = 40054016
_OVER_QUOTA = 40034100
_SPENT = (40034005, 304103, 40034128, 40034024, 40034025, 40034026)
_NO_PUSH = (40034105, 40034102, _OVER_QUOTA, 40054013)
_NO_MARKDOWN = (304036, 40034127, 50056)
_BAD_KEYBOARD = (40034029, 304037, 305007)
_BAD_MARKDOWN = (*_NO_MARKDOWN, *_BAD_KEYBOARD, 40034011, 40034124, 50055, 40054007, 40054018)
_NOT_A_FRIEND = 40054004
_GONE = (40054002, 40054003, 40034101, _NOT_A_FRIEND)


class Sender:
    def __init__(self, client: Client, budget: Budget) -> None:
        self._client = client
        self._budget = budget
        # A random start keeps clear of the numbers used before a restart; a clash is retried.
        self._numbers = itertools.count(random.randrange(65535))
        self._plain_until = 0.0
        # By a part's key, the whole request of a reply whose connection broke.
        self._in_doubt: dict[str, tuple[Slot, dict[str, Any]]] = {}
        # True from a request of unknown outcome until QQ is seen to answer again.
        self._unsure_of_qq = False

    async def send(self, chat: Chat, part: Part) -> str:
        # A message in doubt has one more try, which must not be spent on a proxy that is down.
        if self._unsure_of_qq and not await self._client.answers():
            raise RetryLater("QQ does not answer")
        self._unsure_of_qq = False
        if part.key in self._in_doubt:
            return await self._send_again(chat, part.key)
        slots: list[Slot | None]
        if not part.minor:
            slots = [*self._budget.slots(chat, part.cause), None]
        elif spare := self._budget.spare(chat, part.cause):
            slots = [spare]
        else:
            return ""
        bodies = await self._bodies(chat, part)
        for slot in slots:
            try:
                sent = await self._deliver(chat, part.key, bodies, slot)
            except Refused as refusal:
                if slot and refusal.code in (*_SPENT, *_NO_PUSH):
                    slot.left = 0
                    continue
                raise _meaning(refusal) from None
            if slot:
                slot.left -= 1
                if not part.minor and slot is self._budget.open(chat, part.cause):
                    slot.answered = True
            return sent
        return ""

    async def _send_again(self, chat: Chat, key: str) -> str:
        """QQ takes each number of a reply once, so the very same request cannot repeat it."""
        slot, body = self._in_doubt.pop(key)
        if not slot.has(1):
            raise OutcomeUnknown("it is too late to ask QQ again")
        try:
            sent = _id_of(await self._post(chat, "messages", body))
        except (OutcomeUnknown, RetryLater) as failure:
            self._in_doubt[key] = slot, body
            raise RetryLater(str(failure)) from None
        except Refused as refusal:
            if refusal.code in _SPENT:
                raise OutcomeUnknown(str(refusal)) from None
            if refusal.code != _REPEATED_SEQ:
                # The first try will have been refused too. A new one can mend what is wrong.
                raise RetryLater(str(refusal), 0) from None
            sent = ""
        slot.left -= 1
        return sent

    async def _bodies(self, chat: Chat, part: Part) -> list[dict[str, Any]]:
        """The ways to send the part, best first."""
        plain = part.plain or part.text
        if part.files:
            media = await self._upload(chat, part.files[0])
            return [{"msg_type": _MEDIA, "media": media, "content": plain or " "}]
        if (part.choices or part.text != plain) and time.monotonic() >= self._plain_until:
            rich = {"msg_type": _MARKDOWN, "markdown": {"content": part.text}}
            if part.choices:
                rich["keyboard"] = keyboard(part.choices)
            return [rich, {"msg_type": _TEXT, "content": plain}]
        return [{"msg_type": _TEXT, "content": plain}]

    async def _upload(self, chat: Chat, file: File) -> dict[str, str]:
        if len(file.data) > UPLOAD_LIMIT:
            raise Undeliverable("QQ takes files of up to 5 MB")
        body = {"file_data": file.encoded, "file_name": file.name, "srv_send_msg": False}
        for file_type in _FILE_TYPES[file.kind]:
            try:
                answer = await self._post(chat, "files", body | {"file_type": file_type})
            except OutcomeUnknown:
                raise RetryLater("an upload to QQ was cut off") from None
            except Refused as refusal:
                log.warning("QQ refused a %s (%s).", file.kind, refusal.code)
                continue
            if answer.get("file_info"):
                return {"file_info": answer["file_info"]}
        raise Undeliverable(f"QQ did not take the {file.kind}")

    async def _deliver(
        self, chat: Chat, key: str, bodies: list[dict[str, Any]], slot: Slot | None
    ) -> str:
        """Mends what can be mended. `bodies` keeps the mending for the next slot."""
        for _ in range(8):
            body = bodies[0] | {"msg_seq": next(self._numbers) % 65535 + 1}
            body |= slot.reference if slot else {}
            try:
                answer = await self._post(chat, "messages", body)
            except OutcomeUnknown as failure:
                if not slot:  # Nothing tells QQ that an active message is a repeat.
                    raise
                self._in_doubt[key] = slot, body
                raise RetryLater(str(failure)) from None
            except Refused as refusal:
                if refusal.code in _NO_MARKDOWN:
                    self._plain_until = time.monotonic() + 3600
                last = bodies[-1]
                if refusal.code in _BAD_MARKDOWN and len(bodies) > 1:
                    del bodies[0]
                elif refusal.code == _LINK_REFUSED:
                    unlinked = last | {"content": without_links(last["content"])}
                    if [unlinked] == bodies:
                        raise
                    bodies[:] = [unlinked]
                elif refusal.code != _REPEATED_SEQ:
                    raise
                continue
            return _id_of(answer)
        raise RetryLater("QQ took every sequence number for a repeat")

    async def _post(self, chat: Chat, what: str, body: dict[str, Any]) -> dict[str, Any]:
        path = ("v2", "users" if chat.private else "groups", chat.id, what)
        try:
            return await self._client.post(path, body)
        except Refused:
            raise
        except AuditException:
            # QQ posts it by itself once its moderators have looked.
            return {"id": ""}
        except ApiNotAvailable:
            raise Refused(404) from None
        except ActionFailed as error:
            code, status = error_code(error.response.content), error.status_code
            final = code in (*_SPENT, *_NO_PUSH, *_BAD_MARKDOWN, *_GONE)
            if not code and status in PROXY_DOUBTS:
                self._unsure_of_qq = True
                raise OutcomeUnknown(f"a proxy answered HTTP {status}") from None
            if not final and (status in (401, 429) or status >= 500):
                raise RetryLater(f"QQ answered HTTP {status}") from None
            raise Refused(code or status) from None
        except Exception as error:
            # The SDK chains a cause only when the send itself, not the token request, failed.
            cause = error.__cause__
            lost = (httpx.ReadTimeout, httpx.ReadError, httpx.RemoteProtocolError)
            if isinstance(cause, lost):
                self._unsure_of_qq = True
                raise OutcomeUnknown(type(cause).__name__) from None
            raise RetryLater(f"QQ cannot be reached ({type(cause or error).__name__})") from None


def _id_of(answer: dict[str, Any]) -> str:
    # A quote names a message by this index, not by its id.
    return str((answer.get("ext_info") or {}).get("ref_idx") or answer.get("id") or "")


def _meaning(refusal: Refused) -> Exception:
    if refusal.code in (*_NO_PUSH, *_SPENT):
        return Held(str(refusal))
    if refusal.code == _NOT_A_FRIEND:
        return Unreachable(
            f"{refusal}: they must add the bot as a friend, and a tutor then sends it /tutors code"
        )
    if refusal.code in _GONE:
        return Unreachable(str(refusal))
    if refusal.code == _BOT_OFFLINE:
        return RetryLater(str(refusal))
    return Undeliverable(str(refusal))
