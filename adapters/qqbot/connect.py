"""The adapter: joins the gateway, the parser and the sender."""

import asyncio
import logging
import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

from adapters.base import Adapter, Outcome, Pace, Part, RetryLater, SetupError, Sink
from adapters.download import download
from adapters.friend_hint import with_friend_hint
from adapters.messages import Attachment, Chat, Outgoing, Person, clean
from adapters.qqbot.budget import Budget
from adapters.qqbot.parse import PLATFORM, parse
from adapters.qqbot.render import render

if TYPE_CHECKING:
    from nonebot.adapters.qq.models import Dispatch

    from adapters.qqbot.client import Client
    from adapters.qqbot.send import Sender

log = logging.getLogger(__name__)

# Done, failed, a repeat, not allowed. QQ shows words of its own for each.
Verdict = Literal[0, 1, 3, 4]
_MEMBER_PAGES = 100
_NOT_INVITED = 11253
# After that refusal, QQ is not asked for members again for this long.
_UNLISTED_SECONDS = 3600
# QQ shows no text of ours for a press, only its own words for one of these codes.
_VERDICTS: dict[Outcome, Verdict] = {Outcome.ACCEPTED: 0, Outcome.REPEATED: 3, Outcome.REFUSED: 4}


class QQBotAdapter(Adapter):
    platform = PLATFORM
    # QQ's per-minute quotas count only active messages, which are held when it refuses them.
    pace = Pace(private=((5, 5.0),), group=((5, 5.0),), overall=((5, 1.0),))

    def __init__(
        self,
        app_id: str,
        secret: str,
        api_url: str = "",
        group_replies: int = 5,
        private_replies: int = 4,
    ) -> None:
        self._settings = (app_id, secret, api_url)
        self._budget = Budget(group_replies, private_replies)
        self._sender: Sender | None = None
        self._acknowledgements: set[asyncio.Task[None]] = set()
        self._unlisted_until = 0.0

    @cached_property
    def _client(self) -> "Client":
        if not all(self._settings[:2]):
            raise SetupError("Set both HOMEROOM_QQ_APP_ID and HOMEROOM_QQ_APP_SECRET.")
        from adapters.qqbot.client import Client

        return Client.of(*self._settings)

    async def check(self) -> str:
        client = self._client
        try:
            gateway = await client.bot.shard_url_get()
        except Exception as error:
            wrong = error.__cause__ or error
            if isinstance(wrong, SetupError):
                raise wrong from None
            raise SetupError(
                f"QQ cannot be reached ({type(wrong).__name__}); "
                "check the network and HOMEROOM_QQ_API_URL."
            ) from None
        left = gateway.session_start_limit.remaining
        return f"QQ accepts the app id and secret; {left} connections are left today."

    async def run(self, sink: Sink) -> None:
        client = self._client
        from adapters.qqbot.gateway import listen
        from adapters.qqbot.send import Sender

        self._sender = Sender(client, self._budget)
        try:
            async with client.keep_alive():
                await listen(client, partial(self._take, sink), partial(setattr, self, "connected"))
        finally:
            for task in self._acknowledgements:
                task.cancel()

    async def _take(self, sink: Sink, frame: "Dispatch") -> None:
        if not isinstance(frame.data, dict):
            return
        try:
            name = self._client.bot.self_info.username or ""
            event = parse(frame.type, frame.id or "", frame.data, name)
        except (KeyError, TypeError, ValueError, AttributeError):
            log.warning("A QQ event of type %s could not be read.", frame.type)
            event = None
        verdict: Verdict = 1
        try:
            if event:
                self._budget.open(event.chat, event.event_id)
                receipt = await sink.accept(event)
                # An older program's sink may return plain text.
                verdict = _VERDICTS[getattr(receipt, "outcome", Outcome.ACCEPTED)]
        finally:
            if frame.type == "INTERACTION_CREATE" and (press := frame.data.get("id")):
                # Not awaited, so that one slow call cannot make the next press late.
                task = asyncio.create_task(self._acknowledge(press, verdict))
                self._acknowledgements.add(task)
                task.add_done_callback(self._acknowledgements.discard)

    async def _acknowledge(self, press: str, verdict: Verdict) -> None:
        try:
            await self._client.bot.put_interaction(interaction_id=press, code=verdict)
        except Exception as error:
            log.warning("A QQ button press was not acknowledged (%s).", type(error).__name__)

    async def render(self, message: Outgoing) -> Sequence[Part]:
        message = with_friend_hint(message)
        replies = self._budget.replies(message.chat)
        if len(message.files) > 1 or len(message.text) >= 500:
            return await asyncio.to_thread(render, message, replies)
        return render(message, replies)

    async def send(self, chat: Chat, part: Part) -> str:
        if not self._sender or not self.connected:
            raise RetryLater("QQ is not connected")
        return await self._sender.send(chat, part)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await download(attachment.ref, limit)

    async def admins(self, chat: Chat) -> Sequence[Person] | None:
        members = await self.members(chat)
        return None if members is None else [each for each in members if each.admin]

    async def members(self, chat: Chat) -> Sequence[Person] | None:
        if time.monotonic() < self._unlisted_until:
            return None
        found: list[Person] = []
        cursor = None
        try:
            async with asyncio.timeout(10):
                for _ in range(_MEMBER_PAGES):
                    bot = self._client.bot
                    page = await bot.get_group_members(group_openid=chat.id, cursor=cursor)
                    found += (
                        Person(
                            member.member_openid,
                            clean(member.username or ""),
                            member.member_role in ("owner", "admin"),
                        )
                        for member in page.members
                        if not member.bot
                    )
                    if not (cursor := page.next_cursor):
                        # Every group has an owner, so a list without one leaves roles out.
                        return found if any(each.admin for each in found) else None
        except Exception as error:
            self._not_listed(error)
        return None

    def _not_listed(self, error: Exception) -> None:
        if getattr(error, "code", None) != _NOT_INVITED:
            log.debug("QQ did not list a group's members (%s).", type(error).__name__)
            return
        if not self._unlisted_until:
            log.warning(
                "QQ does not let this bot list a group's members (error %d), so Homeroom learns "
                "that someone is or is no longer an admin only when they write to it in the group. "
                "Have each tutor do so, and then send it /tutors code in private.",
                _NOT_INVITED,
            )
        self._unlisted_until = time.monotonic() + _UNLISTED_SECONDS
