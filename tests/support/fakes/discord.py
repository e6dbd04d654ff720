"""A Discord server on loopback, for the real SDK. It refuses what Discord refuses."""

import asyncio
import itertools
import json
import re
import time
from dataclasses import dataclass, field

from aiohttp import web

TOKEN = "fake.discord.token"
BOT, GUILD, CHANNEL, THREAD, PRIVATE_THREAD = "900", "500", "600", "601", "602"
TUTOR_ROLE, MANAGER_ROLE, BOT_ROLE = "701", "702", "703"
OWNER, STUDENT, CLASSMATE, TUTOR = "10", "11", "12", "13"
NAMES = {
    BOT: "Homeroom",
    OWNER: "Owner",
    STUDENT: "Student A",
    CLASSMATE: "Student B",
    TUTOR: "Tutor",
}
MEDIA = {"photo": "image/png", "voice": "audio/ogg", "file": "application/octet-stream"}
WHEN = "2026-01-01T00:00:00+00:00"
MEMBERS_INTENT, CONTENT_INTENT = 1 << 1, 1 << 15
# Between two reactions in one channel.
REACTION_SECONDS = 0.25


def reply(body, status=200):
    # The SDK reads JSON only without a charset, and trusts a 429 only with Via.
    headers = {"Content-Type": "application/json", "Via": "1.1 fake"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class Refusal(Exception):
    def __init__(self, status, code, **more):
        self.response = reply({"message": "Refused", "code": code, **more}, status)


def require(condition, status=400, code=50035):
    if not condition:
        raise Refusal(status, code)


def sized(text, least, most):
    require(least <= len(text.encode("utf-16-le")) // 2 <= most)


def user(who):
    return {
        "id": who,
        "username": NAMES[who],
        "discriminator": "0",
        "avatar": None,
        "bot": who == BOT,
    }


def dm(who):
    return {"id": f"80{who}", "type": 1, "recipients": [user(who)]}


def snowflake(at):
    return int((at - 1420070400) * 1000) << 22


def buttons(message):
    return [button for row in message.get("components", ()) for button in row["components"]]


@dataclass
class Interaction:
    id: str
    payload: dict
    started: float = field(default_factory=time.monotonic)
    response: dict | None = None
    # What only the person who acted was shown.
    private: list = field(default_factory=list)


class FakeDiscord:
    def __init__(self):
        self.content_intent, self.members_intent = True, False
        self.owner = OWNER
        self.roles = {who: [] for who in NAMES} | {TUTOR: [TUTOR_ROLE], BOT: [BOT_ROLE]}
        # The bot's messages, each with "notified" and "files" added; and everyone's, by id.
        self.sent, self.messages = [], {}
        self.commands, self.sessions = [], 0
        # Raised in turn by the next sends and edits.
        self.refusals = []
        # How many of the next sends are carried out and then hung up on.
        self.hang_ups = 0
        # How many are hung up on first.
        self.hang_ups_before = 0
        # The emoji now on each message, by its id, and the ids of all that ever had one.
        self.reactions, self.reacted = {}, []
        self.may_react = True
        # Read when the bot connects.
        self.may_mention_everyone = True
        # Those who take no direct messages from the server's members.
        self.closed_to_dms = set()
        # The people with whom the bot asked to open a direct message, and every request.
        self.opened, self.requests = [], []
        self.permissions = {GUILD: "3072", TUTOR_ROLE: "0", MANAGER_ROLE: "32", BOT_ROLE: "0"}
        self._reacted_at, self._other_channels = {}, []
        self.deleted = set()
        self.on_message = lambda message: None
        self._interactions, self._nonces, self._downloads = {}, {}, {}
        self._ids, self._sequence = itertools.count(snowflake(time.time())), itertools.count(1)
        self._socket, self._intents = None, 0
        self._change = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25, middlewares=[self._guard])
        app.router.add_get("/gateway", self._gateway)
        app.router.add_get("/cdn/{id}", self._download)
        app.router.add_route("*", "/api/v10/{path:.*}", self._api)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def changed(self):
        await self._change.wait()

    async def until(self, condition, seconds=10):
        async with asyncio.timeout(seconds):
            while not (found := condition()):
                await self.changed()
        return found

    def notify(self):
        self._change.set()
        self._change = asyncio.Event()

    @property
    def online(self):
        return self._socket is not None

    async def drop(self, code=4000):
        await self._socket.close(code=code)

    async def dispatch(self, name, data):
        await self._socket.send_json({"op": 0, "t": name, "s": next(self._sequence), "d": data})

    def attachment(self, kind, name, data):
        key = str(next(self._ids))
        self._downloads[key] = data
        url = f"{self.url}/cdn/{key}"
        found = {"id": key, "filename": name, "size": len(data), "content_type": MEDIA[kind]}
        return found | {"url": url, "proxy_url": url}

    async def say(self, who, text, channel=CHANNEL, *, reply_to=None, attach=(), **more):
        """`channel` is None for a direct message."""
        message = self._message(who, channel or dm(who)["id"], text) | more
        message["attachments"] = [self.attachment(*each) for each in attach]
        if reply_to:
            reference = {"message_id": reply_to["id"], "channel_id": reply_to["channel_id"]}
            original = {k: v for k, v in reply_to.items() if k != "files"}
            message |= {"type": 19, "message_reference": reference, "referenced_message": original}
        self.messages[message["id"]] = message
        if not self.online:
            return message
        hidden = channel and not self._intents & CONTENT_INTENT and f"<@{BOT}>" not in text
        blank = {"content": "", "attachments": []} if hidden else {}
        await self.dispatch("MESSAGE_CREATE", message | blank)
        return message

    async def delete(self, message):
        del self.messages[message["id"]]
        gone = {name: message[name] for name in ("id", "channel_id", "guild_id") if name in message}
        await self.dispatch("MESSAGE_DELETE", gone)

    async def set_roles(self, who, roles, tell=True):
        """Only a bot that asked for the Server Members intent is told."""
        self.roles[who] = list(roles)
        if tell and self._intents & MEMBERS_INTENT:
            await self.dispatch("GUILD_MEMBER_UPDATE", self._member(who) | {"guild_id": GUILD})

    async def join(self, who):
        self.roles[who] = []
        if self._intents & MEMBERS_INTENT:
            await self.dispatch("GUILD_MEMBER_ADD", self._member(who) | {"guild_id": GUILD})

    async def leave(self, who):
        del self.roles[who]
        if self._intents & MEMBERS_INTENT:
            await self.dispatch("GUILD_MEMBER_REMOVE", {"guild_id": GUILD, "user": user(who)})

    async def set_permissions(self, role, permissions):
        self.permissions[role] = str(permissions)
        [changed] = (each for each in self._guild()["roles"] if each["id"] == role)
        await self.dispatch("GUILD_ROLE_UPDATE", {"guild_id": GUILD, "role": changed})

    async def add_to_server(self, key, *channels):
        """Add the bot to another server, whose system channel is the first of these ids."""
        guild = self._guild() | {"id": key, "threads": [], "system_channel_id": channels[0]}
        del guild["unavailable"]
        guild["roles"][0]["id"] = key
        guild["channels"] = [
            {"id": each, "type": 0, "name": "general", "position": 0} for each in channels
        ]
        self._other_channels += channels
        await self.dispatch("GUILD_CREATE", guild)

    async def press(self, who, message, custom_id):
        data = {"custom_id": custom_id, "component_type": 2}
        return await self._interact(3, who, message["channel_id"], data, message)

    async def submit(self, who, message, modal, text):
        box = {"type": 4, "id": 2, "custom_id": "text", "value": text}
        data = {"custom_id": modal["custom_id"], "components": [{"type": 18, "component": box}]}
        return await self._interact(5, who, message["channel_id"], data, message)

    async def command(self, who, name, text="", channel=CHANNEL, attach=None):
        assert name in [each["name"] for each in self.commands]
        data = {"id": "1", "type": 1, "name": name, "options": []}
        if text:
            data["options"].append({"name": "text", "type": 3, "value": text})
        if attach:
            file = self.attachment(*attach)
            data["options"].append({"name": "file", "type": 11, "value": file["id"]})
            data["resolved"] = {"attachments": {file["id"]: file}}
        return await self._interact(2, who, channel or dm(who)["id"], data)

    async def _interact(self, kind, who, channel, data, message=None):
        key = str(next(self._ids))
        payload = {"id": key, "application_id": BOT, "type": kind, "token": key, "version": 1}
        payload |= {"data": data, "channel_id": channel, "attachment_size_limit": 10 * 2**20}
        payload["authorizing_integration_owners"] = {}
        if channel in self._channels():
            payload |= {"guild_id": GUILD, "member": self._member(who)}
            payload["channel"] = self._channels()[channel]
        else:
            payload |= {"user": user(who), "channel": dm(who)}
        if message:
            payload["message"] = {k: v for k, v in message.items() if k != "files"}
        interaction = self._interactions[key] = Interaction(key, payload)
        await self.dispatch("INTERACTION_CREATE", payload)
        await self.until(lambda: interaction.response, 3)
        return interaction

    def _member(self, who):
        return {"user": user(who), "roles": self.roles[who], "joined_at": WHEN, "flags": 0}

    def _channels(self):
        archive = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": WHEN}
        thread = {"id": THREAD, "type": 11, "name": "limits", "parent_id": CHANNEL}
        thread |= {"owner_id": STUDENT, "message_count": 0, "member_count": 1, "guild_id": GUILD}
        thread["thread_metadata"] = archive
        channels = {
            CHANNEL: {"id": CHANNEL, "type": 0, "name": "maths", "position": 0, "guild_id": GUILD},
            THREAD: thread,
            PRIVATE_THREAD: thread | {"id": PRIVATE_THREAD, "type": 12, "name": "my marks"},
        }
        return {key: channel for key, channel in channels.items() if key not in self.deleted}

    def _history(self, channel):
        """Latest first, and with nothing of the server, as the REST API gives messages."""
        return [
            {k: v for k, v in each.items() if k not in ("files", "member", "guild_id")}
            for each in reversed(self.messages.values())
            if each["channel_id"] == channel
        ]

    def _guild(self):
        roles = [
            {"id": GUILD, "name": "@everyone"},
            {"id": TUTOR_ROLE, "name": "Tutors"},
            {"id": MANAGER_ROLE, "name": "Staff"},
            {"id": BOT_ROLE, "name": "Homeroom", "tags": {"bot_id": BOT}},
        ]
        roles = [role | {"permissions": self.permissions[role["id"]]} for role in roles]
        roles[-1]["permissions"] = str(
            int(roles[-1]["permissions"]) | self.may_mention_everyone << 17
        )
        guild = {"id": GUILD, "name": "School", "owner_id": self.owner, "unavailable": False}
        channel, *threads = (
            each | {"last_message_id": next((m["id"] for m in self._history(key)), None)}
            for key, each in self._channels().items()
            if key != THREAD or self._history(key)  # Until it is used, it is archived.
        )
        guild |= {"channels": [channel], "threads": threads}
        return guild | {"roles": roles, "members": [self._member(BOT)]}

    def _message(self, who, channel, text):
        message = {"id": str(next(self._ids)), "channel_id": channel, "author": user(who)}
        message |= {"content": text, "type": 0, "timestamp": WHEN, "edited_timestamp": None}
        message |= {"attachments": [], "embeds": [], "components": [], "mention_roles": []}
        message["mentions"] = [user(each) for each in NAMES if f"<@{each}>" in text]
        if channel in self._channels():
            message |= {"guild_id": GUILD, "member": self._member(who)}
        return message

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                packet = frame.json()
                if packet["op"] == 1:
                    await socket.send_json({"op": 11})
                elif packet["op"] in (2, 6):
                    await self._admit(socket, packet)
        finally:
            if self._socket is socket:
                self._socket = None
            self.notify()
        return socket

    async def _admit(self, socket, packet):
        self._intents = packet["d"].get("intents", self._intents)
        closed = CONTENT_INTENT * (not self.content_intent)
        if self._intents & (closed | MEMBERS_INTENT * (not self.members_intent)):
            await socket.close(code=4014)
            return
        self._socket = socket
        if packet["op"] == 6:
            await self.dispatch("RESUMED", {})
        else:
            ready = {"user": user(BOT), "session_id": "s"}
            ready["guilds"] = [{"id": GUILD, "unavailable": True}]
            ready["resume_gateway_url"] = self.url.replace("http", "ws") + "/gateway"
            await self.dispatch("READY", ready)
            await self.dispatch("GUILD_CREATE", self._guild())
        self.sessions += 1
        self.notify()

    @web.middleware
    async def _guard(self, request, handler):
        try:
            return await handler(request)
        except Refusal as refusal:
            return refusal.response
        finally:
            self.notify()

    async def _download(self, request):
        require(request.match_info["id"] in self._downloads, 404, 0)
        return web.Response(body=self._downloads[request.match_info["id"]])

    async def _api(self, request):
        path, body, files = request.match_info["path"].split("/"), {}, []
        if request.content_type.startswith("multipart"):
            form = await request.post()
            body = json.loads(form["payload_json"])
            for upload in (form[key] for key in form if key != "payload_json"):
                with upload.file as content:
                    files.append((upload.filename, content.read()))
        elif request.can_read_body:
            body = await request.json()
        if path[0] not in ("interactions", "webhooks"):
            require(request.headers.get("Authorization") == f"Bot {TOKEN}", 401, 0)
        self.requests.append((request.method, *path))
        if "reactions" in path:
            return self._react(request.method, *path[1:6:2])
        if self.hang_ups_before and "nonce" in body:
            self.hang_ups_before -= 1
            request.transport.abort()
            return reply({})
        answer = self._route(request.method, path, body or request.query, files)
        if self.hang_ups and "nonce" in body:
            self.hang_ups -= 1
            request.transport.abort()
        if isinstance(answer, dict):
            answer = {k: v for k, v in answer.items() if k != "files"}
        return reply(answer)

    def _react(self, method, channel, key, emoji):
        wait = self._reacted_at.get(channel, 0) + REACTION_SECONDS - time.monotonic()
        if wait > 0:
            raise Refusal(429, 0, retry_after=wait)
        self._reacted_at[channel] = time.monotonic()
        require(key in self.messages, 404, 10008)
        require(not emoji.isascii(), 400, 10014)
        if method == "PUT":
            require(self.may_react, 403, 50013)
            self.reactions[key] = emoji
            self.reacted.append(key)
        else:
            self.reactions.pop(key, None)
        limits = {"Bucket": "reactions", "Limit": 1, "Remaining": 0}
        limits["Reset-After"] = REACTION_SECONDS
        headers = {f"X-RateLimit-{name}": str(value) for name, value in limits.items()}
        return web.Response(status=204, headers=headers)

    def _route(self, method, path, body, files):
        match [method, *path]:
            case ["GET", "users", "@me"]:
                return user(BOT)
            case ["GET", "oauth2", "applications", "@me"]:
                app = {"id": BOT, "name": "Homeroom", "description": "", "icon": None}
                app |= {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""}
                flags = self.content_intent << 19 | self.members_intent << 15
                return app | {"owner": user(OWNER), "flags": flags}
            case ["PUT", "applications", _, "commands"]:
                for each in [*body, *(option for item in body for option in item["options"])]:
                    for name in (each["name"], *each["name_localizations"].values()):
                        require(re.fullmatch(r"[-\w]{1,32}", name) and name == name.lower())
                    sized(each["description"], 1, 100)
                self.commands = body
                return body
            case ["POST", "users", "@me", "channels"]:
                require(str(body["recipient_id"]) in NAMES, 404, 10013)
                self.opened.append(str(body["recipient_id"]))
                return dm(str(body["recipient_id"]))
            case ["GET", "channels", channel]:
                return self._channels()[channel]
            case ["GET", "channels", channel, "messages"]:
                before = int(body.get("before", 2**64))
                earlier = [each for each in self._history(channel) if int(each["id"]) < before]
                return earlier[: int(body["limit"])]
            case ["POST", "channels", _, "typing"]:
                return {}
            case ["POST", "channels", channel, "messages"]:
                places = (*self._channels(), *(dm(who)["id"] for who in NAMES))
                require(channel in (*places, *self._other_channels), 404, 10003)
                require(channel not in [dm(who)["id"] for who in self.closed_to_dms], 403, 50007)
                sized(nonce := body.get("nonce", ""), 0, 25)
                if not (body.get("enforce_nonce") and nonce in self._nonces):
                    self._nonces[nonce] = self._write(self._message(BOT, channel, ""), body, files)
                return self._nonces[nonce]
            case ["PATCH", "channels", _, "messages", key]:
                require(key in self.messages, 404, 10008)
                return self._write(self.messages[key], body, files)
            case ["GET", "users", who]:
                require(who in NAMES, 404, 10013)
                return user(who)
            case ["GET", "guilds", _, "roles", "member-counts"]:
                held = [role for roles in self.roles.values() for role in roles]
                return {role: held.count(role) for role in (TUTOR_ROLE, MANAGER_ROLE, BOT_ROLE)}
            case ["GET", "guilds", _, "members"]:
                require(self.members_intent, 403, 50001)
                return [self._member(who) for who in self.roles]
            case ["GET", "guilds", _, "members", who]:
                require(who in self.roles, 404, 10007)
                return self._member(who)
            case ["POST", "interactions", key, _, "callback"]:
                return self._acknowledge(self._interactions[key], body)
            case ["POST", "webhooks", _, key]:
                require(self._interactions[key].response, 404, 10015)
                return self._respond(self._interactions[key], body)
        raise Refusal(404, 0)

    def _acknowledge(self, interaction, body):
        require(time.monotonic() - interaction.started <= 3, 404, 10062)
        require(not interaction.response, 400, 40060)
        answer = {"interaction": {"id": interaction.id, "type": interaction.payload["type"]}}
        if body["type"] == 4:
            message = self._respond(interaction, body["data"])
            answer["interaction"]["response_message_id"] = message["id"]
        elif body["type"] == 9:
            sized(body["data"]["title"], 1, 45)
        interaction.response = body
        return answer

    def _respond(self, interaction, body):
        message = self._message(BOT, interaction.payload["channel_id"], "")
        if not body.get("flags", 0) & 64:
            return self._write(message | {"echo": True}, body, [])
        sized(body["content"], 1, 2000)
        interaction.private.append(body["content"])
        return message

    def _write(self, message, body, files):
        if self.refusals:
            raise self.refusals.pop(0)
        text = body.get("content", message["content"]) or ""
        sized(text, 0, 2000)
        require(text.strip() or files or message.get("files"), 400, 50006)
        require(len(files) <= 10)
        require(all(len(data) <= 10 * 2**20 for _, data in files), 413, 40005)
        rows = body.get("components", message["components"])
        require(len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows))
        for button in buttons(body):
            sized(button["label"], 1, 80)
            sized(button["custom_id"], 1, 100)
        require(len({button["custom_id"] for button in buttons(body)}) == len(buttons(body)))
        allowed = body.get("allowed_mentions", {"parse": ["everyone", "users", "roles"]})
        kinds, users = allowed.get("parse", ()), map(str, allowed.get("users", ()))
        named = re.findall(r"<@!?(\d+)>", text)
        if "content" in body or "notified" not in message:
            message["notified"] = named if "users" in kinds else [u for u in users if u in named]
            for kind, pattern in (("everyone", "@everyone|@here"), ("roles", r"<@&\d+>")):
                if kind in kinds and re.search(pattern, text) and self.may_mention_everyone:
                    message["notified"].append("everyone")
        message |= {"content": text, "components": rows, "files": files or message.get("files", [])}
        if reference := body.get("message_reference"):
            message["message_reference"] = reference
        if message["id"] not in self.messages:
            self.messages[message["id"]] = message
            self.sent.append(message)
        self.on_message(message)
        return message
