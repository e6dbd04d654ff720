"""The connection: the route that the OneBot client dials, receiving, and sending."""

import asyncio
import contextlib
import hmac
import json
import logging
import time
from collections import OrderedDict
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from adapters.base import (
    Adapter,
    OutcomeUnknown,
    Pace,
    Part,
    RetryLater,
    SetupError,
    Sink,
)
from adapters.messages import Attachment, Chat, Event, Outgoing, Person
from adapters.onebot import files, parse, render
from adapters.onebot.parse import Json
from adapters.onebot.refusal import Refused

if TYPE_CHECKING:
    from adapters.onebot.link import Link

log = logging.getLogger(__name__)
T = TypeVar("T")

PATH = "/onebot/v11/ws"
_MAX_WAITING = 10_000
_REMEMBERED = 5000
_MAX_GROUPS_SEARCHED = 50
_FRIENDS_SECONDS = 300
_QUIET_SECONDS = 600
_OK_HAND = "124"


class OneBotAdapter(Adapter):
    """Serves one QQ account, whose client must present `token`."""

    platform = "qq"
    # QQ publishes no rates, but restricts accounts that write much faster than a person.
    pace = Pace(private=((3, 3.0),), group=((5, 5.0), (30, 60.0)), overall=((5, 1.0),))

    def __init__(self, token: str) -> None:
        self._token = token.strip()
        self._link: Link | None = None
        self._sink: Sink | None = None
        self._running = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        # Each person's latest event that is not yet stored, which their next one waits for.
        self._latest: dict[str, asyncio.Task[None]] = {}
        self._sent: OrderedDict[str, str] = OrderedDict()
        self._group_of: OrderedDict[str, str] = OrderedDict()
        self._unanswered: OrderedDict[str, list[str]] = OrderedDict()
        self._friends: tuple[float, set[str]] | None = None
        self._problems: dict[str, float] = {}

    def routes(self) -> Sequence[BaseRoute]:
        return [WebSocketRoute(path, self._serve) for path in (PATH, f"{PATH}/")]

    async def check(self) -> str:
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise SetupError("HOMEROOM_ONEBOT_TOKEN must be a password in Latin letters or digits.")
        return f"NapCat can connect to {PATH} with this token while Homeroom is serving."

    async def run(self, sink: Sink) -> None:
        await self.check()
        self._sink = sink
        self._running.set()
        log.info("Waiting for NapCat to connect to %s.", PATH)
        try:
            await asyncio.Event().wait()
        finally:
            self._running.clear()
            if self._tasks:
                # OneBot sends nothing twice, so what has arrived gets a moment to be stored.
                await asyncio.wait(self._tasks, timeout=2)
            for task in self._tasks:
                task.cancel()
            await self._hang_up(self._link)

    async def _serve(self, socket: WebSocket) -> None:
        me = socket.headers.get("x-self-id", "")
        if problem := self._objection(socket.headers.get("authorization", ""), me):
            self._report(f"Refused a OneBot connection: {problem}.")
            await socket.close(1008)
            return
        from adapters.onebot.link import Link

        link = Link(socket, me)
        await socket.accept()
        # A client that lost its network dials again before its old socket is seen to be dead.
        old, self._link, self._friends, self.connected = self._link, link, None, True
        self._start(self._hang_up(old))
        log.info("QQ account %s is connected.", me)
        try:
            while (frame := await socket.receive())["type"] == "websocket.receive":
                try:
                    self._arrived(link, json.loads(frame.get("text") or frame["bytes"]))
                except Exception as failure:
                    self._report(f"Skipped a malformed OneBot frame ({type(failure).__name__}).")
        finally:
            link.closed()
            if self._link is link:
                self._link, self.connected = None, False
                log.info("QQ account %s is disconnected; messages to it will wait.", me)

    def _objection(self, authorization: str, me: str) -> str:
        scheme, _, token = authorization.partition(" ")
        right = hmac.compare_digest(token.strip().encode(), self._token.encode())
        if not (self._token and right and scheme.lower() in ("bearer", "token")):
            return "its token is not HOMEROOM_ONEBOT_TOKEN"
        if not me.isdecimal():
            return "its X-Self-ID header is not a QQ number"
        if self._link and self._link.me != me:
            return "another QQ account is connected already"
        return ""

    async def _hang_up(self, link: "Link | None") -> None:
        if link:
            if self._link is link:
                self._link, self.connected = None, False
            link.closed()
            with contextlib.suppress(Exception):
                await link.socket.close(1001)

    def _arrived(self, link: "Link", raw: Json) -> None:
        """Never waits, since the answers to API calls come through the same socket."""
        kind = raw.get("post_type")
        if kind is None:
            link.answered(raw)
        elif raw.get("notice_type") == "bot_offline":
            self._set_online(link, False)
        elif raw.get("meta_event_type") == "heartbeat":
            self._set_online(link, (raw.get("status") or {}).get("online") is not False)
        elif raw.get("notice_type") == "friend_add":
            self._friends = None
        elif len(self._tasks) >= _MAX_WAITING:
            self._report("QQ messages are being dropped: too many are waiting to be stored.")
        elif kind in ("message", "notice"):
            who = str(raw.get("user_id"))
            self._latest[who] = self._start(self._receive(raw, link.me, who, self._latest.get(who)))

    def _set_online(self, link: "Link", online: bool) -> None:
        if link is self._link:
            self.connected = online
        if not online:
            self._report("The QQ account is signed out; sign in again in NapCat.")

    async def _receive(
        self, raw: Json, me: str, who: str, earlier: asyncio.Task[None] | None
    ) -> None:
        try:
            event = await self._to_event(raw, me)
        except Exception as failure:
            self._report(f"Skipped a malformed OneBot event ({type(failure).__name__}).")
            event = None
        try:
            if earlier:
                await earlier
            if event:
                await self._store(event)
        finally:
            if self._latest.get(who) is asyncio.current_task():
                del self._latest[who]

    async def _to_event(self, raw: Json, me: str) -> Event | None:
        if raw["post_type"] == "notice":
            return parse.to_notice(raw, me)
        if not parse.is_human(raw["user_id"], me):
            return None
        body = parse.segments(raw)
        original: Json = {}
        if quoted := parse.quoted_id(body):
            original = await self._ask("get_msg", 5, message_id=int(quoted)) or {}
            if not original and quoted in self._sent:
                text = {"type": "text", "data": {"text": self._sent[quoted]}}
                original = {"user_id": me, "message": [text]}
            elif not parse.same_chat(original, raw, me):
                original = {}
        reply_to = quoted if parse.author(original) == me else ""
        event = parse.to_message(raw, body, me, original, reply_to)
        if event and raw.get("group_id"):
            _remember(self._group_of, event.sender.id, str(raw["group_id"]))
        if event and event.addressed and not event.chat.private:
            waiting = self._unanswered.get(event.chat.id, [])[-4:]
            _remember(self._unanswered, event.chat.id, [*waiting, event.message_id])
        return event

    async def _store(self, event: Event) -> None:
        """OneBot has no acknowledgement to withhold, so the event is kept until it is taken."""
        wait = 0.05
        while True:
            await self._running.wait()
            assert self._sink is not None
            try:
                await self._sink.accept(event)
                return
            except Exception as failure:
                # Only the type: a database error can quote the student's message.
                self._report(f"A QQ message is waiting to be stored: {type(failure).__name__}.")
            await asyncio.sleep(wait)
            wait = min(2 * wait, 15)

    async def render(self, message: Outgoing) -> Sequence[Part]:
        if len(message.text) < 500:  # quicker than handing it to a thread
            return render.to_parts(message)
        return await asyncio.to_thread(render.to_parts, message)

    async def send(self, chat: Chat, part: Part) -> str:
        route = await self._way_to(chat.id) if chat.private else {"group_id": int(chat.id)}
        link = self._link
        if not (link and self.connected):
            raise RetryLater("NapCat is not connected, or its QQ account is signed out")
        action = "send_private_msg" if chat.private else "send_group_msg"
        try:
            sent = await link.call(action, 30, message=render.to_segments(chat, part), **route)
        except Refused as refusal:
            stranger = chat.private and not (self._friends and chat.id in self._friends[1])
            error = refusal.as_send_error(stranger=stranger)
            if isinstance(error, OutcomeUnknown | RetryLater):
                raise error from None
            # The quoted message may have been recalled, or a mentioned person may have left.
            if part.reply_to:
                return await self.send(chat, replace(part, reply_to=""))
            if part.mentions and not chat.private:
                names = " ".join(person.name or person.id for person in part.mentions)
                return await self.send(
                    chat, replace(part, mentions=(), text=f"{names} {part.text}")
                )
            raise error from None
        if not chat.private and (waiting := self._unanswered.get(chat.id)):
            waiting[:] = [each for each in waiting if part.reply_to not in ("", each)]
        message_id = str(sent.get("message_id") or "") if isinstance(sent, dict) else ""
        _remember(self._sent, message_id, part.text)
        return message_id

    async def _way_to(self, user: str) -> Json:
        """A friend is written to directly, anyone else through a group that they share."""
        route: Json = {"message_type": "private", "user_id": int(user)}
        if not self._friends or time.monotonic() > self._friends[0]:
            listed = await self._ask("get_friend_list")
            if isinstance(listed, list):
                friends = {str(each.get("user_id")) for each in listed}
                self._friends = time.monotonic() + _FRIENDS_SECONDS, friends
        if self._friends and user in self._friends[1]:
            return route
        if user not in self._group_of:
            for group in (await self._ask("get_group_list") or [])[:_MAX_GROUPS_SEARCHED]:
                shared = group["group_id"]
                if await self._ask("get_group_member_info", 3, group_id=shared, user_id=int(user)):
                    _remember(self._group_of, user, str(shared))
                    break
        return route | {"group_id": int(self._group_of[user])} if user in self._group_of else route

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await files.fetch(attachment, limit, self._ask)

    async def show_working(self, chat: Chat) -> None:
        if chat.private:
            self._start(self._ask("set_input_status", 1, user_id=chat.id, event_type=1))
            return
        for message_id in self._unanswered.pop(chat.id, ()):
            self._start(
                self._ask("set_msg_emoji_like", 1, message_id=message_id, emoji_id=_OK_HAND)
            )

    async def admins(self, chat: Chat) -> Sequence[Person] | None:
        link = self._link
        if chat.private or not link:
            return None
        try:
            members = await link.call("get_group_member_list", group_id=int(chat.id), no_cache=True)
            people = [parse.person(each["user_id"], each) for each in members]
        except Exception as failure:
            log.debug("QQ did not list a group's members: %s", type(failure).__name__)
            return None
        # NapCat gives an empty list until it has loaded the group.
        return [p for p in people if p.admin and parse.is_human(p.id, link.me)] if people else None

    async def _ask(self, action: str, seconds: float = 10, /, **params: Any) -> Any:
        """An API call that can be done without: None if it fails."""
        with contextlib.suppress(Refused, OutcomeUnknown, RetryLater):
            return await self._link.call(action, seconds, **params) if self._link else None
        return None

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _report(self, sentence: str) -> None:
        now = time.monotonic()
        if sentence not in self._problems or now - self._problems[sentence] > _QUIET_SECONDS:
            log.warning("%s", sentence)
            self._problems[sentence] = now


def _remember(recent: OrderedDict[str, T], key: str, value: T) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > _REMEMBERED:
        recent.popitem(last=False)
