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
        self.cards = {}  # (group id, user id) -> the name shown in that group
        self.robots = set()
        self.friends = set()
        self.messages = {}
        self.sent = []
        self.calls = []
        self.files = {}
        # (retcode, wording, whether the message arrives all the same) for the next sends.
        self.faults = []
        self.rkey = 0  # raising it makes every address given so far expire
        # Those who wrote from a group without being friends. NapCat can answer them, but a client
        # with `answers_strangers` off, such as SnowLuma, cannot.
        self.temporary_sessions, self.answers_strangers = set(), True
        # People whom NapCat fails to look up.
        self.not_found = set()
        # The emoji now on each message, and the ids of all that ever had one.
        self.reactions, self.reacted = {}, []
        self.has_reactions = True
        # How often the bot may still mention everyone today, and whether it can ask about that.
        self.at_all_left, self.tells_at_all = 10, True
        self.forwards = {}
        self.socket = None
        self._requests = {}
        self._awake = asyncio.Event()
        self._awake.set()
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

    def freeze(self):
        """Keep the socket open, but do nothing that is asked."""
        self._awake.clear()

    def thaw(self):
        self._awake.set()

    async def restart(self, port):
        """Forget the calls that were waiting, and dial again without closing the old socket."""
        for reader in self._readers:
            reader.cancel()
        self.thaw()
        await self.connect(port)

    async def post(self, post_type, **fields):
        event = {"time": int(time.time()), "self_id": BOT, "post_type": post_type, **fields}
        await self.socket.send_json(event)
        return event

    async def say(self, user, group, *body, **fields):
        """`group` is None for a private message. Strings in `body` are text."""
        body = [seg("text", text=each) if isinstance(each, str) else each for each in body]
        message = self._record(user, group, body)
        if not group and user not in self.friends:
            shared = next((each for each in self.groups if user in self.groups[each]), None)
            if shared:
                self.temporary_sessions.add(user)
                message |= {"sub_type": "group", "group_id": shared}
        return await self.post("message", **(message | fields))

    async def recall(self, message, by=None):
        """Take back what `say` returned."""
        self.messages.pop(message["message_id"], None)
        notice = {name: message[name] for name in ("user_id", "message_id")}
        if message["message_type"] == "private":
            return await self.post("notice", notice_type="friend_recall", **notice)
        notice |= {"group_id": message["group_id"], "operator_id": by or message["user_id"]}
        return await self.post("notice", notice_type="group_recall", **notice)

    async def set_admin(self, group, user, admin, tell=True):
        self.groups[group][user] = "admin" if admin else "member"
        if tell:
            change = {"sub_type": "set" if admin else "unset", "group_id": group, "user_id": user}
            await self.post("notice", notice_type="group_admin", **change)

    async def join(self, group, user, name):
        self.groups[group][user], self.names[user] = "member", name
        await self.post("notice", notice_type="group_increase", group_id=group, user_id=user)

    async def set_card(self, group, user, card):
        change = {"card_old": self.cards.get((group, user), ""), "card_new": card}
        self.cards[group, user] = card
        await self.post("notice", notice_type="group_card", group_id=group, user_id=user, **change)

    async def ask_to_be_friends(self, user):
        self._requests[flag := f"request-{next(self._count)}"] = user
        await self.post("request", request_type="friend", user_id=user, comment="", flag=flag)

    def forward(self, *messages):
        """The segment for a merged forward. Each message is a name and then its segments."""
        key = str(7 * 10**18 + next(self._count))
        self.forwards[key] = [
            {
                "sender": {"user_id": 1094950020, "nickname": name},
                "message": [seg("text", text=x) if isinstance(x, str) else x for x in body],
            }
            for name, *body in messages
        ]
        return seg("forward", id=key)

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

    async def until(self, condition, seconds=30):
        async with asyncio.timeout(seconds):
            while not (found := condition()):
                await self.changed()
        return found

    def _url(self, file_id):
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/{self.rkey}/{file_id}"

    async def _download(self, request):
        data = self.files.get(request.match_info["id"])
        if data is None or request.match_info["rkey"] != str(self.rkey):
            return web.Response(status=400, text="download url has expired")
        return web.Response(body=data)

    def _member(self, group, user):
        member = {"user_id": user, "nickname": self.names.get(user, "")}
        member |= {"card": self.cards.get((group, user), ""), "is_robot": user in self.robots}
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
            await self._awake.wait()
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
                if call["action"] == "set_friend_add_request" and result["status"] == "ok":
                    friend = self._requests.pop(call["params"]["flag"])
                    await self.post("notice", notice_type="friend_add", user_id=friend)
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
                return self._send_private(user, group, params["message"])
            case "get_group_at_all_remain" if self.tells_at_all:
                return {
                    "can_at_all": self._may_at_all(group),
                    "remain_at_all_count_for_group": 20,
                    "remain_at_all_count_for_uin": self.at_all_left,
                }
            case "get_status":
                return {"online": True, "good": True}
            case "get_forward_msg":
                return {"messages": self._opened(params.get("message_id") or params["id"])}
            case "set_friend_add_request" if params["approve"]:
                return self.friends.add(self._requests[params["flag"]])
            case "set_msg_emoji_like" if self.has_reactions:
                return self._react(int(params["message_id"]), params)
            case "get_msg":
                return self.messages[params["message_id"]]
            case "get_friend_list":
                return [{"user_id": each} for each in self.friends]
            case "get_group_list":
                return [{"group_id": each} for each in self.groups]
            case "get_group_member_list":
                return [self._member(group, each) for each in self.groups[group]]
            case "get_group_member_info":
                return self._member(group, user) | {"role": self.groups[group][user]}
            case "get_image" | "get_group_file_url" | "get_private_file_url":
                return {"url": self._url(params.get("file") or params["file_id"])}
            case "get_record" if params["out_format"] == "mp3":
                encoded = base64.b64encode(self.files[params["file"]]).decode()
                return {"file": "/app/voice.mp3", "url": "/app/voice.mp3", "base64": encoded}
            case "set_input_status":
                return None
        raise Failed(1404, "不支持的Api")

    def _may_at_all(self, group):
        return self.groups[group][BOT] != "member" and self.at_all_left > 0

    def _opened(self, key):
        """A forward's messages, with the forwards inside it filled in."""

        def filled(each):
            if each["type"] != "forward":
                return each
            return seg("forward", id="inner", content=self._opened(each["data"]["id"]))

        return [one | {"message": list(map(filled, one["message"]))} for one in self.forwards[key]]

    def _react(self, message_id, params):
        if message_id not in self.messages:
            raise Failed(1200, "msg not found")
        # QQ's own refusal comes back inside a call that succeeded.
        if self.messages[message_id]["message_type"] != "group":
            return {"result": 1, "errMsg": "不支持"}
        if not params.get("set", True):
            self.reactions.pop(message_id, None)
        elif message_id in self.reactions:
            return {"result": 65002, "errMsg": "已经设置过该表情"}
        else:
            self.reactions[message_id] = str(params["emoji_id"])
            self.reacted.append(message_id)
        return {"result": 0, "errMsg": ""}

    def _send_private(self, user, group, body):
        """Follows `createContext` in NapCat's SendMsg.ts."""
        known = user in self.friends or any(user in each for each in self.groups.values())
        if user in self.not_found or not known:
            if group:
                return self._send(group, None, body)
            raise Failed(1200, "无法获取用户信息")
        in_session = user in self.temporary_sessions or user in self.groups.get(group, ())
        if user not in self.friends and not (in_session and self.answers_strangers):
            code = 1200 if self.answers_strangers else 100
            raise Failed(code, "send private message rejected: 发送失败，请先添加对方为好友")
        return self._send(None, user, body)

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
        if "all" in notified:
            if not self._may_at_all(group):  # NapNeko/NapCatQQ#623: nothing is posted.
                raise Failed(
                    1200, "Timeout: NTEvent serviceAndMethod:NodeIKernelMsgService/sendMsg"
                )
            self.at_all_left -= 1
        *fault, arrives = self.faults.pop(0) if self.faults else (True,)
        if arrives:
            message_id = self._record(BOT, group, stored)["message_id"]
            shown = {"text": text.strip(), "notified": notified, "files": files}
            self.sent.append({"id": message_id, "group": group, "user": user, **shown})
        if fault:
            raise Failed(*fault)
        return {"message_id": message_id}
