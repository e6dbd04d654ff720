"""The connection: the route that the OneBot client dials, receiving, and sending."""

import asyncio
import contextlib
import hmac
import importlib
import json
import logging
import time
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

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
    Unreachable,
)
from adapters.friend_hint import with_friend_hint
from adapters.messages import Attachment, Chat, Event, MemberJoined, Outgoing, Person, Unmentioned
from adapters.onebot import files, parse, reading, render
from adapters.onebot.parse import Json
from adapters.onebot.refusal import Refused
from adapters.reactions import ReactionPauses
from adapters.recent import Recent

if TYPE_CHECKING:
    from adapters.onebot.link import Link

log = logging.getLogger(__name__)

PATH = "/onebot/v11/ws"
_MAX_WAITING = 10_000
_SEND_SECONDS = 30.0
_QUIET_SECONDS = 600
# Two of QQ's own faces.
_OK_HAND, _THUMBS_UP = "124", "76"
_NO_SUCH_ACTION, _ALREADY_REACTED = 1404, 65002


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
        self._sent: Recent[str, str] = Recent()
        # For someone who wrote in private without being a friend, the group that they came from.
        self._came_from: Recent[str, str] = Recent()
        self._reactions = ReactionPauses()
        self._signed_in = True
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
        # Loading NoneBot takes half a second, which would hold up every other chat.
        await asyncio.to_thread(importlib.import_module, "adapters.onebot.link")
        from adapters.onebot.link import Link

        link = Link(socket, me, self._update_state)
        await socket.accept()
        # A client that lost its network dials again before its old socket is seen to be dead.
        old, self._link, self._signed_in = self._link, link, True
        self._update_state()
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
        if self._link and self._link.me != me and not self._link.frozen:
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
        elif len(self._tasks) >= _MAX_WAITING:
            self._report("QQ messages are being dropped: too many are waiting to be stored.")
        elif raw.get("request_type") == "friend":
            self._start(self._consider_friend(int(raw["user_id"]), raw["flag"]))
        elif kind in ("message", "notice"):
            who = str(raw.get("user_id"))
            self._latest[who] = self._start(self._receive(raw, link.me, who, self._latest.get(who)))

    def _set_online(self, link: "Link", online: bool) -> None:
        if link is self._link:
            self._signed_in = online
            self._update_state()
        if not online:
            self._report("The QQ account is signed out; sign in again in NapCat.")

    def _update_state(self) -> None:
        link = self._link
        self.connected = bool(link and self._signed_in and not link.frozen)
        if link and link.frozen:
            self._report("NapCat has stopped answering, so messages will wait; restart it.")

    async def _consider_friend(self, user: int, flag: str) -> None:
        """Accept someone who is in a class's group. Other requests are left for the operator."""
        try:
            groups = await self.records.groups() if self.records else ()
        except Exception as failure:
            self._report(f"A QQ friend request was left for you ({type(failure).__name__}).")
            return
        for group in (int(each.id) for each in groups if each.is_class):
            if await self._ask("get_group_member_info", 3, group_id=group, user_id=user):
                await self._ask("set_friend_add_request", flag=flag, approve=True)
                return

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
            notice = parse.to_notice(raw, me)
            return await self._with_card(notice) if isinstance(notice, MemberJoined) else notice
        if not parse.is_human(raw["user_id"], me):
            return None
        origin = raw.get("group_id") or (raw.get("sender") or {}).get("group_id")
        if raw["message_type"] == "private" and origin:
            self._came_from[str(raw["user_id"])] = str(origin)
        return await reading.read(raw, me, self._ask, self._sent)

    async def _with_card(self, event: MemberJoined) -> MemberJoined | None:
        """The notice gives only a number, which may be a parent's or a bot's."""
        who = {"group_id": int(event.chat.id), "user_id": int(event.sender.id)}
        member = await self._ask("get_group_member_info", 3, no_cache=True, **who)
        if not isinstance(member, dict):
            return event
        person = parse.person(event.sender.id, member)
        return None if member.get("is_robot") else replace(event, sender=person)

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
        message = with_friend_hint(message)
        if len(message.text) < 500:  # quicker than handing it to a thread
            return render.to_parts(message)
        return await asyncio.to_thread(render.to_parts, message)

    async def send(self, chat: Chat, part: Part) -> str:
        link = self._link
        if not (link and self.connected):
            raise RetryLater("NapCat is not connected or not answering, or is signed out of QQ")
        action = "send_private_msg" if chat.private else "send_group_msg"
        # Never both: if NapCat fails to look a person up, it posts in the group that was named.
        route = {"user_id" if chat.private else "group_id": int(chat.id)}
        body = render.to_segments(chat, part)
        try:
            sent = await link.call(action, _SEND_SECONDS, message=body, **route)
        except Refused as refusal:
            stranger = chat.private and not await self._is_friend(chat.id)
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
            origin = self._came_from.get(chat.id)
            if stranger and isinstance(error, Unreachable) and origin and self.records:
                # They wrote in private, and would otherwise hear nothing at all.
                await self.records.ask_for_friendship(chat.id, origin)
                self._came_from.pop(chat.id, None)
            raise error from None
        if chat.private:
            self._came_from.pop(chat.id, None)
        message_id = str(sent.get("message_id") or "") if isinstance(sent, dict) else ""
        self._sent[message_id] = part.text
        return message_id

    async def bars_everyone(self, chat: Chat) -> Unmentioned:
        """Asked beforehand, since QQ drops the whole message, and may report that it was sent."""
        link, group = self._link, int(chat.id)
        if not (link and self.connected):
            raise RetryLater("NapCat is not connected or not answering, or is signed out of QQ")
        me = await self._ask(
            "get_group_member_info", 3, group_id=group, user_id=int(link.me), no_cache=True
        )
        if isinstance(me, dict) and me.get("role") == "member":
            return "rights"
        left = await self._ask("get_group_at_all_remain", 3, group_id=group)
        counts = ("can_at_all", "remain_at_all_count_for_group", "remain_at_all_count_for_uin")
        spent = isinstance(left, dict) and not all(left.get(name, True) for name in counts)
        return "quota" if spent else ""

    async def _is_friend(self, user: str) -> bool:
        friends = await self._ask("get_friend_list")
        return isinstance(friends, list) and any(str(f.get("user_id")) == user for f in friends)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        return await files.fetch(attachment, limit, self._ask)

    async def show_working(self, chat: Chat) -> None:
        if chat.private:
            self._start(self._ask("set_input_status", 1, user_id=chat.id, event_type=1))

    async def react(self, chat: Chat, message_id: str, working: bool = True) -> bool:
        return await self._react(chat, message_id, _OK_HAND, add=working)

    async def thumbs_up(self, chat: Chat, message_id: str) -> None:
        await self._react(chat, message_id, _THUMBS_UP, add=True)

    async def _react(self, chat: Chat, message_id: str, face: str, *, add: bool) -> bool:
        link = self._link
        if chat.private or not (link and message_id and self._reactions.allows(chat)):
            return False
        try:
            answer = await link.call(
                "set_msg_emoji_like", 3, message_id=message_id, emoji_id=face, set=add
            )
        except Refused as refusal:
            if refusal.code == _NO_SUCH_ACTION:
                self._reactions.pause(chat)
            return False
        except (OutcomeUnknown, RetryLater):
            return False
        # QQ's own refusal comes inside a call that succeeded.
        return not isinstance(answer, dict) or answer.get("result", 0) in (0, _ALREADY_REACTED)

    async def admins(self, chat: Chat) -> Sequence[Person] | None:
        members = await self.members(chat)
        return None if members is None else [each for each in members if each.admin]

    async def members(self, chat: Chat) -> Sequence[Person] | None:
        link = self._link
        if chat.private or not link:
            return None
        try:
            members = await link.call("get_group_member_list", group_id=int(chat.id), no_cache=True)
            people = [
                parse.person(each["user_id"], each) for each in members if not each.get("is_robot")
            ]
        except Exception as failure:
            log.debug("QQ did not list a group's members: %s", type(failure).__name__)
            return None
        # NapCat gives an empty list until it has loaded the group.
        return [p for p in people if parse.is_human(p.id, link.me)] if people else None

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
