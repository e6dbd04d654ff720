"""A local QQ bot API and gateway, which refuses what QQ is documented to refuse."""

import asyncio
import base64
import itertools
import re
import time
from dataclasses import dataclass

from aiohttp import web

APP_ID, SECRET, NAME = "102000001", "not-a-real-secret", "Homeroom"
GROUP = "GROUP1"
ROLES = {"STUDENT": "member", "CLASSMATE": "member", "TUTOR": "owner"}
MENTION = re.compile(r'<qqbot-at-user id="(\w+)" ?/> ?|<@!?(\w+)>')


@dataclass
class Sent:
    chat: str
    body: dict
    index: str
    file: tuple | None

    @property
    def text(self):
        return self.body.get("markdown", {}).get("content") or self.body.get("content", "")

    @property
    def notified(self):
        """A mention works only in Markdown. In plain text its tag is shown as it is written."""
        marked = self.body.get("markdown", {}).get("content", "")
        return [new or old for new, old in MENTION.findall(marked)]

    @property
    def buttons(self):
        rows = self.body.get("keyboard", {}).get("content", {}).get("rows", [])
        return [button for row in rows for button in row["buttons"]]


def refuse(code, status=400):
    return web.json_response({"code": code, "err_code": code, "message": "no"}, status=status)


class FakeQQ:
    def __init__(self):
        self.sent, self.frames, self.refused = [], [], []
        self.active = self.markdown = self.links = self.member_events = True
        self.file_types = {1, 3, 4}
        self.roles = dict(ROLES)
        # QQ lists a group's members only for bots that it has invited to.
        self.member_list = True
        self.member_requests = 0
        # A member's openid in private, where that is not their openid in the group.
        self.private_ids = {}
        # The private openids of the bot's friends; None for everyone.
        self.friends = None
        # The code with which Markdown is refused while `markdown` is off.
        self.markdown_code = 304036
        # While this is set, a proxy answers every call with an error page of this status.
        self.outage = None
        self.heartbeat_ms, self.answers_heartbeats = 30000, True
        self.gateway_failures = self.sessions = 0
        # (code, HTTP status) for the next sends.
        self.failures = []
        # For the next sends that are hung up on, whether each is carried out first.
        self.hang_ups = []
        self.token = "token-1"
        self.socket = None
        self.on_sent = lambda sent: None
        self._news = asyncio.Event()
        self._ids = itertools.count(1)
        self._slots, self._presses, self._uploads, self._downloads = {}, {}, {}, {}

    async def __aenter__(self):
        app = web.Application(client_max_size=20_000_000, middlewares=[self._authorise])
        app.router.add_post("/app/getAppAccessToken", self._token)
        app.router.add_get("/gateway/bot", self._gateway)
        app.router.add_get("/users/@me", self._me)
        app.router.add_get("/ws", self._connect)
        app.router.add_post("/v2/{kind}/{chat}/messages", self._message)
        app.router.add_post("/v2/{kind}/{chat}/files", self._upload)
        app.router.add_get("/v2/groups/{chat}/members", self._members)
        app.router.add_put("/interactions/{id}", self._acknowledge)
        app.router.add_get("/download/{id}", self._download)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def notify(self):
        self._news.set()
        self._news = asyncio.Event()

    async def changed(self):
        await self._news.wait()

    async def until(self, ready):
        async with asyncio.timeout(60):
            while not ready():
                await self.changed()

    async def push(self, kind, data, frame_id=None):
        frame = {"op": 0, "s": len(self.frames) + 2, "t": kind, "d": data}
        frame["id"] = frame_id or f"{kind}:{next(self._ids)}"
        self.frames.append(frame)
        if self.socket:
            await self.socket.send_json(frame)

    async def say(self, who, text, *, private=False, at=True, quote=None, attach=None, **extra):
        message_id = f"ROBOT1.0_{next(self._ids)}.x!"
        data = {"id": message_id, "content": text, "timestamp": "2026-01-01T08:00:00+08:00"}
        data["author"] = {"id": who, "username": who.title(), "bot": False}
        if private:
            kind, who = "C2C_MESSAGE_CREATE", self.private_ids.get(who, who)
            data["author"] |= {"id": who, "user_openid": who}
        else:
            kind = "GROUP_AT_MESSAGE_CREATE" if at else "GROUP_MESSAGE_CREATE"
            data["author"] |= {"member_openid": who, "member_role": self.roles[who]}
            data |= {"group_id": GROUP, "group_openid": GROUP, "content": f" {text}"}
        if quote:
            author = {"bot": True, "username": NAME}
            data["message_type"] = 103
            data["message_scene"] = {"source": "default", "ext": [f"ref_msg_idx={quote.index}"]}
            data["msg_elements"] = [
                {"msg_idx": quote.index, "content": quote.text, "author": author}
            ]
        if attach:
            what, name, content = attach
            self._downloads[number := str(next(self._ids))] = content
            url = f"{self.url}/download/{number}"
            content_type = {"photo": "image/png"}.get(what, what)
            one = {"content_type": content_type, "filename": name, "size": len(content), "url": url}
            data["attachments"] = [one | ({"voice_wav_url": url} if what == "voice" else {})]
        self._slots["msg_id", message_id] = (who if private else GROUP, time.time(), set())
        await self.push(kind, data | extra)
        return message_id

    async def befriend(self, who):
        who = self.private_ids.get(who, who)
        if self.friends is not None:
            self.friends.add(who)
        frame_id = f"FRIEND_ADD:{next(self._ids)}"
        self._slots["event_id", frame_id] = (who, time.time(), set())
        await self.push("FRIEND_ADD", {"openid": who, "timestamp": int(time.time())}, frame_id)

    async def press(self, who, button_data, *, private=False):
        """Returns the acknowledgement's code."""
        press = f"press-{next(self._ids)}"
        frame_id = f"INTERACTION_CREATE:{press}"
        data = {"id": press, "type": 11, "data": {"resolved": {"button_data": button_data}}}
        if private:
            who = self.private_ids.get(who, who)
            data |= {"chat_type": 2, "user_openid": who}
        else:
            data |= {"chat_type": 1, "group_openid": GROUP, "group_member_openid": who}
        self._slots["event_id", frame_id] = (who if private else GROUP, time.time(), set())
        self._presses[press] = answer = asyncio.get_running_loop().create_future()
        await self.push("INTERACTION_CREATE", data, frame_id)
        return await asyncio.wait_for(answer, 3)

    @web.middleware
    async def _authorise(self, request, handler):
        guarded = request.path.startswith(("/v2", "/gateway", "/interactions", "/users"))
        if guarded and self.outage:
            return web.Response(status=self.outage, text="<html>Gateway</html>")
        if guarded and request.headers.get("Authorization") != f"QQBot {self.token}":
            return refuse(11244, 401)
        return await handler(request)

    async def _token(self, request):
        if await request.json() != {"appId": APP_ID, "clientSecret": SECRET}:
            return refuse(100016, 200)
        return web.json_response({"access_token": self.token, "expires_in": "7200"})

    async def _me(self, _):
        return web.json_response({"id": "BOT", "username": NAME})

    async def _gateway(self, _):
        if self.gateway_failures:
            self.gateway_failures -= 1
            return refuse(500, 500)
        limit = {"total": 1500, "remaining": 1499, "reset_after": 1, "max_concurrency": 1}
        url = f"ws{self.url[4:]}/ws"
        return web.json_response({"url": url, "shards": 1, "session_start_limit": limit})

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": self.heartbeat_ms}})
        async for message in socket:
            op, data = message.json()["op"], message.json()["d"]
            if op == 1:
                if self.answers_heartbeats:
                    await socket.send_json({"op": 11})
            elif data["token"] != f"QQBot {self.token}":
                await socket.close(code=4004)
            elif op == 2 and data["intents"] & 1 << 24 and not self.member_events:
                await socket.close(code=4014)
            else:
                if op == 2:
                    assert data["intents"] >> 25 & 3 == 3
                    user = {"id": "BOT", "username": NAME, "bot": True}
                    ready = {"version": 1, "session_id": "s", "user": user, "shard": [0, 1]}
                    frames = [{"op": 0, "s": len(self.frames) + 1, "t": "READY", "d": ready}]
                else:
                    frames = [frame for frame in self.frames if frame["s"] > data["seq"]]
                    frames.append({"op": 0, "t": "RESUMED", "d": ""})
                for frame in frames:
                    await socket.send_json(frame)
                self.socket = socket
                self.sessions += 1
                self.notify()
        if self.socket is socket:
            self.socket = None
        return socket

    def _fault(self, chat, private, body):
        sent = Sent(chat, body, "", None)
        only_in_group = chat in self.private_ids
        if private and (only_in_group or (self.friends is not None and chat not in self.friends)):
            return 40054004
        if len(sent.text.encode("utf-16-le")) > 10000:
            return 40054007
        if not self.links and re.search(r"https?://|\w\.(com|org)", sent.text):
            return 40054010
        if body["msg_type"] == 2 and not self.markdown:
            return self.markdown_code
        if body["msg_type"] == 2 and (body.get("content") or not sent.text.strip()):
            return 40034011
        if body["msg_type"] == 7 and body["media"]["file_info"] not in self._uploads:
            return 304080
        if "keyboard" in body:
            rows = body["keyboard"]["content"]["rows"]
            widest = max(len(row["buttons"]) for row in rows)
            label = max(len(button["render_data"]["label"]) for button in sent.buttons)
            if body["msg_type"] != 2 or len(rows) > 5 or widest > 5 or label > 10:
                return 40034029
        field = next((name for name in ("msg_id", "event_id") if name in body), None)
        if not field:
            return None if self.active else 40034105
        place, since, used = self._slots.get((field, body[field]), (None, 0, set()))
        if place != chat:
            return 40034024
        if time.time() - since > (3600 if private else 300):
            return 40034005
        if body.get("msg_seq", 1) in used:
            return 40054005
        if len(used) >= (4 if private else 5):
            return 40034128
        used.add(body.get("msg_seq", 1))
        return None

    async def _message(self, request):
        if not self.hang_ups:
            return await self._post(request)
        if self.hang_ups.pop(0):
            await self._post(request)
        request.transport.abort()
        return web.Response()

    async def _post(self, request):
        if self.failures:
            return refuse(*self.failures.pop(0))
        chat, body = request.match_info["chat"], await request.json()
        if code := self._fault(chat, request.match_info["kind"] == "users", body):
            self.refused.append(code)
            return refuse(code)
        file = self._uploads.get(body.get("media", {}).get("file_info"))
        sent = Sent(chat, body, f"REFIDX_{next(self._ids)}==", file)
        self.sent.append(sent)
        self.on_sent(sent)
        self.notify()
        return web.json_response({"id": f"m{len(self.sent)}", "ext_info": {"ref_idx": sent.index}})

    async def _upload(self, request):
        body = await request.json()
        data = base64.b64decode(body["file_data"])
        if body["file_type"] not in self.file_types or len(data) > 5 * 2**20:
            return refuse(850019)
        kind = {1: "photo", 3: "voice", 4: "file"}[body["file_type"]]
        self._uploads[info := f"file-{next(self._ids)}"] = (kind, body["file_name"], data)
        return web.json_response({"file_uuid": info, "file_info": info, "ttl": 3600})

    async def _members(self, _):
        self.member_requests += 1
        if not self.member_list:
            return refuse(11253, 403)
        members = [
            {"member_openid": who, "username": who.title(), "member_role": role, "bot": False}
            for who, role in self.roles.items()
        ]
        return web.json_response({"members": members})

    async def _acknowledge(self, request):
        code = (await request.json())["code"]
        answer = self._presses.get(request.match_info["id"])
        if not answer or answer.done():
            return refuse(630003)
        answer.set_result(code)
        return web.json_response({})

    async def _download(self, request):
        return web.Response(body=self._downloads[request.match_info["id"]])
