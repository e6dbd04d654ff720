"""A local NapCat: dials the bot's reverse WebSocket, posts events and performs API calls."""

import asyncio
import base64
import contextlib
import itertools
import json
import re
import time
import zlib

import aiohttp
from aiohttp import web

BOT = 10001
KINDS = {"image": "photo", "record": "voice", "file": "file"}


def seg(kind, **data):
    return {"type": kind, "data": data}


class Failed(Exception):
    """Its arguments are the retcode and the wording."""


class FakeNapCat:
    token = "local-onebot-token"

    def __init__(self):
        self.groups = {}  # group id -> user id -> role
        self.names = {}
        self.friends = set()
        self.messages = {}
        self.sent = []
        self.calls = []
        self.files = {}
        # (retcode, wording, whether the message arrives all the same) for the next sends.
        self.faults = []
        self.rkey = 0  # raising it makes every address given so far expire
        self.socket = None
        self._change = asyncio.Event()
        self._count = itertools.count()
        self._readers = []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/{rkey}/{id}", self._download)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._http = aiohttp.ClientSession()
        return self

    async def __aexit__(self, *_):
        for reader in self._readers:
            reader.cancel()
        await asyncio.gather(*self._readers, return_exceptions=True)
        await self._http.close()
        await self._runner.cleanup()

    async def connect(self, port, token=token, account=BOT):
        headers = {"X-Self-ID": str(account), "X-Client-Role": "Universal"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        url = f"ws://127.0.0.1:{port}/onebot/v11/ws"
        async with asyncio.timeout(60):
            while True:
                with contextlib.suppress(aiohttp.ClientConnectionError):
                    self.socket = await self._http.ws_connect(url, headers=headers, max_msg_size=0)
                    break
                await asyncio.sleep(0.05)
        self._readers.append(asyncio.create_task(self._read(self.socket)))
        await self.post("meta_event", meta_event_type="lifecycle", sub_type="connect")

    async def post(self, post_type, **fields):
        event = {"time": int(time.time()), "self_id": BOT, "post_type": post_type, **fields}
        await self.socket.send_json(event)
        return event

    async def say(self, user, group, *body, **fields):
        """`group` is None for a private message. Strings in `body` are text."""
        body = [seg("text", text=each) if isinstance(each, str) else each for each in body]
        return await self.post("message", **(self._record(user, group, body) | fields))

    def upload(self, kind, name, data):
        """The segment for a photo, file or voice note."""
        file_id = f"f{next(self._count)}"
        self.files[file_id] = data
        size = str(len(data))
        if kind == "file":
            return seg("file", file=name, file_id=file_id, file_size=size)
        kind = "image" if kind == "photo" else "record"
        return seg(kind, file=file_id, url=self._url(file_id), file_size=size)

    async def changed(self):
        await self._change.wait()

    def _url(self, file_id):
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/{self.rkey}/{file_id}"

    async def _download(self, request):
        data = self.files.get(request.match_info["id"])
        if data is None or request.match_info["rkey"] != str(self.rkey):
            return web.Response(status=400, text="download url has expired")
        return web.Response(body=data)

    def _member(self, group, user):
        member = {"user_id": user, "nickname": self.names.get(user, ""), "card": ""}
        return member | {"role": self.groups[group].get(user, "member")} if group else member

    def _record(self, user, group, body):
        message_id = zlib.crc32(str(next(self._count)).encode()) & 0x7FFFFFFF
        message = {"message_id": message_id, "user_id": user, "message": body}
        message |= {"sender": self._member(group, user), "message_type": "private"}
        if group:
            message |= {"message_type": "group", "group_id": group, "group_name": "Maths"}
        self.messages[message_id] = message
        return message

    async def _read(self, socket):
        async for frame in socket:
            if frame.type != aiohttp.WSMsgType.TEXT:
                return
            call = json.loads(frame.data)
            self.calls.append((call["action"], call["params"]))
            try:
                data = self._perform(call["action"], call["params"])
                result = {"status": "ok", "retcode": 0, "data": data}
            except (Failed, KeyError) as failure:
                code, words = failure.args if isinstance(failure, Failed) else (1200, "不存在")
                result = {"status": "failed", "retcode": code, "message": words, "wording": words}
            with contextlib.suppress(ConnectionError):
                await socket.send_json(result | {"echo": call["echo"]})
            change, self._change = self._change, asyncio.Event()
            change.set()

    def _perform(self, action, params):
        group, user = params.get("group_id"), params.get("user_id")
        match action:
            case "send_group_msg":
                if BOT not in self.groups.get(group, ()):
                    raise Failed(1200, "发送失败，你已被移出该群，请重新加群。")
                return self._send(group, None, params["message"])
            case "send_private_msg":
                if user not in self.friends and user not in self.groups.get(group, ()):
                    raise Failed(1200, "无法获取用户信息")
                return self._send(None, user, params["message"])
            case "get_msg":
                return self.messages[params["message_id"]]
            case "get_friend_list":
                return [{"user_id": each} for each in self.friends]
            case "get_group_list":
                return [{"group_id": each} for each in self.groups]
            case "get_group_member_list":
                return [self._member(group, each) for each in self.groups[group]]
            case "get_group_member_info":
                return {"user_id": user, "role": self.groups[group][user]}
            case "get_image" | "get_group_file_url" | "get_private_file_url":
                return {"url": self._url(params.get("file") or params["file_id"])}
            case "get_record" if params["out_format"] == "mp3":
                encoded = base64.b64encode(self.files[params["file"]]).decode()
                return {"file": "/app/voice.mp3", "url": "/app/voice.mp3", "base64": encoded}
            case "set_msg_emoji_like" | "set_input_status":
                return None
        raise Failed(1404, "不支持的Api")

    def _send(self, group, user, body):
        if isinstance(body, str):  # CQ codes in a string come alive
            live = [seg("at", qq=qq) for qq in re.findall(r"\[CQ:at,qq=(\w+)\]", body)]
            body = [*live, seg("text", text=body)]
        kinds = [each["type"] for each in body]
        if not body or not set(kinds) <= {"text", "at", "reply", *KINDS}:
            raise Failed(1400, "未知的消息类型")
        if len(body) > 1 and {"record", "file"} & set(kinds):
            raise Failed(1400, "语音和文件必须单独发送")
        text, notified, files, stored = "", [], [], []
        for each in body:
            kind, data = each["type"], each["data"]
            if kind == "text":
                text += data["text"]
            elif kind == "at":
                if data["qq"] != "all" and int(data["qq"]) not in self.groups.get(group, ()):
                    raise Failed(1200, "Get Uid Error")
                notified.append(data["qq"])
            elif kind == "reply" and int(data["id"]) not in self.messages:
                raise Failed(1200, "回复消息不存在")
            elif kind in KINDS:
                if not data["file"].startswith("base64://"):
                    raise Failed(1200, "ENOENT: no such file or directory")
                files.append((KINDS[kind], data.get("name"), base64.b64decode(data["file"][9:])))
            stored.append(self.upload(*files[-1]) if kind in KINDS else each)
        if len(text.encode("utf-16-le")) > 2 * 2000:
            raise Failed(1200, "消息过长")
        *fault, arrives = self.faults.pop(0) if self.faults else (True,)
        if arrives:
            message_id = self._record(BOT, group, stored)["message_id"]
            shown = {"text": text.strip(), "notified": notified, "files": files}
            self.sent.append({"id": message_id, "group": group, "user": user, **shown})
        if fault:
            raise Failed(*fault)
        return {"message_id": message_id}
