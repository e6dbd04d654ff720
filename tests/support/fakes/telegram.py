"""A Bot API server on loopback that refuses what Telegram refuses, and the people who use it."""

import asyncio
import contextlib
import itertools
import json
import math
import re
import time
from collections import defaultdict, deque

from aiohttp import web

from tests.support.fakes.telegram_markup import entities, live_usernames, units
from tests.support.fakes.telegram_types import (
    Breakage,
    Group,
    Refusal,
    Sent,
    User,
    bad,
    chat_member,
    read_keyboard,
    read_text,
    read_upload,
)

BOT = {"id": 7000, "is_bot": True, "first_name": "Tutor", "username": "Tutor_Bot"}
# Some of the fixed list of emoji with which a bot may react.
REACTIONS = ("👍", "👌", "👀", "🤔", "✍", "🔥")


class FakeTelegram:
    token = "7000:local-token-for-tests"

    def __init__(self, *, privacy=False, port=0):
        self.privacy = privacy
        # The bot's messages that can be seen, and those that it has deleted.
        self.sent, self.deleted = [], []
        # The ids of messages that were accepted in a request that got no answer.
        self.unanswered = set()
        # By a group's id, how many people are in it, if not every user.
        self.sizes = {}
        # The command menus, by (scope, language).
        self.menus = {}
        # While this is set, every send and edit is told to wait for so many seconds.
        self.flood = 0
        # An attachment named here is not served until its event is set.
        self.stalled = {}
        self._files, self._moved = {}, {}
        # Every request, as (method, parameters).
        self.calls = []
        # The updates that the bot has not confirmed.
        self.pending = []
        # The emoji now on each message, by its id, and the ids of all that ever had one.
        self.reactions, self.reacted = {}, []
        # (reactions, seconds) in one chat. Telegram publishes only this overall figure.
        self.reaction_rate = (30, 1.0)
        # While this is set, a proxy answers every request with an error page of this status.
        self.outage = None
        self._reaction_times = defaultdict(list)
        self._allowed_updates = []
        self._port = port
        self._users, self._groups, self._toasts = {}, {}, {}
        self._messages = set()
        self._failures = defaultdict(deque)
        self._message_ids, self._update_ids = itertools.count(1000), itertools.count(1)
        self._repeats = []
        self._polls = 0
        self._change = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_get("/file/bot{token}/files/{id}", self._download)
        app.router.add_route("*", "/bot{token}/{method}", self._handle)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def user(self, id, name, username=""):
        return self._users.setdefault(id, User(id, name, username))

    def group(self, id, title, admins=(), topics=()):
        self._groups[id] = Group(id, title, list(admins), list(topics))
        return self._groups[id]

    def say(self, user, text, chat=None, topic=None, reply_to=None, attach=None, **fields):
        """Post a message, in private without `chat`. `fields` go into Telegram's Message.

        `attach` is (kind, name, bytes), of which `text` is then the caption.
        """
        if chat is None and reply_to is not None and reply_to.chat_id in self._groups:
            raise ValueError("a reply to a group's message needs that group as `chat`")
        chat_id = getattr(chat, "id", chat) or user.id
        user.started |= chat_id == user.id
        message = self._message(next(self._message_ids), chat_id, topic, user.json())
        if attach:
            message |= self._media(*attach)
            if text:
                message |= {"caption": text, "caption_entities": entities(text)}
        elif text is not None:
            message |= {"text": text, "entities": entities(text)}
        if reply_to is not None:
            message["reply_to_message"] = self._json(reply_to)
            if chat_id in self._groups:
                message.setdefault("message_thread_id", reply_to.message_id)
        elif topic:
            created = {"forum_topic_created": {"name": "Topic", "icon_color": 0}}
            message["reply_to_message"] = self._message(topic, chat_id, topic, BOT) | created
        self._messages.add((chat_id, message["message_id"]))
        return self.push(message=message | fields)

    def edit(self, update, text):
        """Reword the message that `say` returned."""
        changes = {"text": text, "entities": entities(text), "edit_date": int(time.time())}
        return self.push(edited_message=update["message"] | changes)

    def set_admin(self, group, user, admin, tell=True):
        group.admins = [each for each in group.admins if each is not user] + [user] * admin
        if tell and group.bot_is_admin and "chat_member" in self._allowed_updates:
            statuses = ("member", "administrator") if admin else ("administrator", "member")
            old, new = (chat_member(user.json(), status) for status in statuses)
            change = {"chat": group.json(), "from": user.json(), "date": int(time.time())}
            self.push(chat_member=change | {"old_chat_member": old, "new_chat_member": new})

    def migrate(self, group, new_id):
        """Upgrade a group, telling nobody, and return the supergroup."""
        self._moved[group.id] = new_id
        return self.group(new_id, group.title, group.admins, group.topics)

    async def press(self, user, message, label, *, data=None, timeout=30):  # noqa: ASYNC109
        """Press a button, as on a screen that still shows it, and return the toast."""
        offered = {key["text"]: key["callback_data"] for row in message.keyboard for key in row}
        assert label in offered, f"no button {label!r} among {list(offered)}"
        query = {
            "id": f"q{next(self._message_ids)}",
            "from": user.json(),
            "chat_instance": str(message.chat_id),
            "message": self._json(message),
            "data": offered[label] if data is None else data,
        }
        self._toasts[query["id"]] = None
        self.push(callback_query=query)
        await self.until(lambda: self._toasts[query["id"]] is not None, timeout, "a toast")
        return self._toasts[query["id"]]

    def push(self, **content):
        """Queue an update of any kind."""
        update = {"update_id": next(self._update_ids), **content}
        self.pending.append(update)
        self._changed()
        return update

    def redeliver(self, update):
        """Deliver an update once more, even if it was confirmed."""
        self._repeats.append(update)
        self._changed()

    def fail_next(self, method, code, description, **parameters):
        self._failures[method.lower()].append(Refusal(code, description, **parameters))

    def drop_next(self, method, arrives=True):
        """Hang up on the next such request without answering, after carrying it out or before."""
        self._failures[method.lower()].append(Breakage(arrives))

    def proxy_fault(self, method, status=504, arrives=False):
        """Answer the next such request with a proxy's error page."""
        self._failures[method.lower()].append(Breakage(arrives, status))

    async def wait_for(self, wanted, chat=None, after=None, timeout=30):  # noqa: ASYNC109
        """The first message that contains the text, or satisfies the predicate."""

        def find():
            for message in self.sent:
                if (
                    (after is None or message.message_id > after.message_id)
                    and getattr(chat, "id", chat) in (None, message.chat_id)
                    and (wanted(message) if callable(wanted) else wanted in message.text)
                ):
                    return message
            return None

        return await self.until(find, timeout, repr(wanted))

    async def confirmed(self):
        """Wait until the bot has confirmed every update."""
        await self.until(lambda: not self.pending and not self._repeats, what="confirmation")

    async def until(self, condition, timeout=30, what="the condition"):  # noqa: ASYNC109
        """Wait for something that a request from the bot makes true, and return it."""
        try:
            async with asyncio.timeout(timeout):
                return await self._when(condition)
        except TimeoutError:
            shown = "\n".join(map(repr, self.sent)) or "nothing"
            raise AssertionError(f"Waited in vain for {what}. The bot sent:\n{shown}") from None

    async def _when(self, condition):
        while not (result := condition()):
            await self._change.wait()
        return result

    def _changed(self):
        self._change.set()
        self._change = asyncio.Event()

    def _message(self, message_id, chat_id, topic, sender):
        group = self._groups.get(chat_id)
        chat = group.json() if group else {"id": chat_id, "type": "private"}
        place = {"message_thread_id": topic, "is_topic_message": True} if topic else {}
        date = int(time.time())
        return {"message_id": message_id, "date": date, "chat": chat, "from": sender, **place}

    def _json(self, sent):
        message = self._message(sent.message_id, sent.chat_id, sent.topic, BOT)
        if sent.rich:
            return message | {
                "rich_message": {"blocks": [{"type": "paragraph", "text": sent.text}]}
            }
        if sent.files:
            return message | self._media(*sent.files[0]) | {"caption": sent.text}
        return message | {"text": sent.text}

    def _media(self, kind, name, data):
        file_id = f"file{len(self._files)}"
        self._files[file_id] = name, data
        file = {"file_id": file_id, "file_unique_id": file_id, "file_size": len(data)}
        if kind == "photo":
            thumbnail = {"file_id": "small", "file_unique_id": "small", "width": 90, "height": 60}
            return {"photo": [thumbnail, file | {"width": 1280, "height": 853}]}
        if kind == "voice":
            return {"voice": file | {"duration": 3, "mime_type": "audio/ogg"}}
        return {"document": file | {"file_name": name}}

    async def _download(self, request):
        if request.match_info["token"] != self.token:
            raise web.HTTPNotFound
        name, data = self._files[request.match_info["id"]]
        self.calls.append(("download", {"name": name}))
        self._changed()
        if name in self.stalled:
            await self.stalled[name].wait()
        return web.Response(body=data)

    async def _handle(self, request):
        method = request.match_info["method"]
        form = dict(await request.post())
        failures = self._failures[method.lower()]
        try:
            if request.match_info["token"] != self.token:
                raise Refusal(401, "Unauthorized")
            self.calls.append((method, form))
            fault = failures.popleft() if failures else None
            fault = Breakage(False, self.outage) if self.outage else fault
            if isinstance(fault, Refusal):
                raise fault
            if not (handler := getattr(self, f"_api_{method.lower()}", None)):
                raise Refusal(404, "Not Found")
            result = await handler(form) if not fault or fault.arrives else None
            if fault:
                if method.lower().startswith("send") and isinstance(result, dict):
                    self.unanswered.add(result["message_id"])
                if fault.status:
                    return web.Response(status=fault.status, text="<html>Gateway</html>")
                request.transport.abort()
            return web.json_response({"ok": True, "result": result})
        except Refusal as refusal:
            return web.json_response(refusal.body, status=refusal.body["error_code"])
        finally:
            self._changed()

    async def _api_getme(self, form):
        return BOT | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy}

    async def _api_deletewebhook(self, form):
        return True

    async def _api_getupdates(self, form):
        offset = int(form.get("offset", 0))
        if "allowed_updates" in form:
            self._allowed_updates = json.loads(form["allowed_updates"])
        self.pending = [update for update in self.pending if update["update_id"] >= offset]
        self._polls = poll = self._polls + 1
        self._changed()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(float(form.get("timeout", 0))):
                await self._when(lambda: self.pending or self._repeats or self._polls != poll)
        if self._polls != poll:
            raise Refusal(409, "Conflict: terminated by other getUpdates request")
        repeats, self._repeats = self._repeats, []
        return (repeats + self.pending)[:100]

    def _destination(self, form):
        chat_id, topic = int(form["chat_id"]), int(form.get("message_thread_id", 0)) or None
        user, group = self._users.get(chat_id), self._groups.get(chat_id)
        if self.flood:
            raise Refusal(429, "Too Many Requests", retry_after=self.flood)
        if chat_id in self._moved:
            upgraded = "Bad Request: group chat was upgraded to a supergroup chat"
            raise Refusal(400, upgraded, migrate_to_chat_id=self._moved[chat_id])
        if not user and not group:
            raise bad("chat not found")
        if user and user.blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        if user and not user.started:
            raise Refusal(403, "Forbidden: bot can't initiate conversation with a user")
        if topic and topic not in (group.topics if group else ()):
            raise bad("message thread not found")
        return chat_id, topic

    def _content(self, form, name="text"):
        text, spans = read_text(form, name)
        names = live_usernames(text, spans)
        links = (re.fullmatch(r"tg://user\?id=(\d+)", href) for *_, href in spans)
        notified = [int(link[1]) for link in links if link]
        notified += [user.id for user in self._users.values() if user.username.lower() in names]
        return {
            "text": text.replace("\u2060", "").strip(),  # a word joiner cannot be seen
            "notified": list(dict.fromkeys(notified)),
            "styles": [(tag, text[start:end], href) for tag, start, end, href in spans],
            "formulas": [text[start:end] for tag, start, end, _ in spans if "math" in tag],
            "rich": "rich_message" in form,
            **read_keyboard(json.loads(form.get("reply_markup", "{}"))),
        }

    async def _api_sendmessage(self, form, files=()):
        chat_id, topic = self._destination(form)
        content = self._content(form, "caption" if files else "text")
        markup = json.loads(form.get("reply_markup", "{}"))
        reply = json.loads(form.get("reply_parameters", "{}"))
        reply_to = reply.get("message_id")
        if reply and (chat_id, reply_to) not in self._messages:
            if not reply.get("allow_sending_without_reply"):
                raise bad("message to be replied not found")
            reply_to = None
        sent = Sent(
            chat_id=chat_id,
            topic=topic,
            message_id=next(self._message_ids),
            reply_to=reply_to,
            force_reply=markup if markup.get("force_reply") else None,
            preview=not json.loads(form.get("link_preview_options", "{}")).get("is_disabled"),
            files=list(files),
            versions=[content["text"]],
            **content,
        )
        self.sent.append(sent)
        self._messages.add((chat_id, sent.message_id))
        return self._json(sent)

    _api_sendrichmessage = _api_sendmessage

    async def _api_sendphoto(self, form):
        return await self._api_sendmessage(form, [read_upload("photo", form["photo"])])

    async def _api_senddocument(self, form):
        return await self._api_sendmessage(form, [read_upload("file", form["document"])])

    async def _api_sendvoice(self, form):
        return await self._api_sendmessage(form, [read_upload("voice", form["voice"])])

    def _find(self, form, purpose):
        key = (self._destination(form)[0], int(form["message_id"]))
        sent = next((m for m in self.sent if (m.chat_id, m.message_id) == key), None)
        if not sent:
            raise bad(f"message to {purpose} not found")
        return sent

    async def _api_editmessagetext(self, form):
        sent, content = self._find(form, "edit"), self._content(form)
        if sent.files:
            raise bad("there is no text in the message to edit")
        if "force_reply" in form.get("reply_markup", ""):
            raise bad("inline keyboard expected")
        if all(getattr(sent, name) == content[name] for name in ("text", "styles", "buttons")):
            raise bad("message is not modified")
        content["notified"] = list(dict.fromkeys(sent.notified + content["notified"]))
        vars(sent).update(content)
        sent.versions.append(sent.text)
        return self._json(sent)

    async def _api_editmessagereplymarkup(self, form):
        sent = self._find(form, "edit")
        buttons = read_keyboard(json.loads(form.get("reply_markup", "{}")))["buttons"]
        if buttons == sent.buttons:
            raise bad("message is not modified")
        sent.buttons = buttons
        return self._json(sent)

    async def _api_deletemessage(self, form):
        sent = self._find(form, "delete")
        sent.deleted = True
        self.sent.remove(sent)
        self.deleted.append(sent)
        return True

    async def _api_getfile(self, form):
        if (file_id := form["file_id"]) not in self._files:
            raise bad("invalid file_id")
        if (size := len(self._files[file_id][1])) > 20 * 2**20:
            raise bad("file is too big")
        ids = {"file_id": file_id, "file_unique_id": file_id}
        return ids | {"file_size": size, "file_path": f"files/{file_id}"}

    async def _api_setmycommands(self, form):
        menu = {each["command"]: each["description"] for each in json.loads(form["commands"])}
        if len(menu) > 100 or not all(re.fullmatch("[a-z0-9_]{1,32}", name) for name in menu):
            raise bad("BOT_COMMAND_INVALID")
        if not all(1 <= len(about) <= 256 for about in menu.values()):
            raise bad("BOT_COMMAND_DESCRIPTION_INVALID")
        self.menus[json.loads(form["scope"])["type"], form.get("language_code", "")] = menu
        return True

    async def _api_answercallbackquery(self, form):
        if self._toasts.get(form["callback_query_id"], "") is not None:
            raise bad("query is too old and response timeout expired or query ID is invalid")
        if units(form.get("text", "")) > 200:
            raise bad("MESSAGE_TOO_LONG")
        self._toasts[form["callback_query_id"]] = form.get("text", "")
        return True

    async def _api_sendchataction(self, form):
        self._destination(form)
        return True

    async def _api_setmessagereaction(self, form):
        chat_id, message_id = self._destination(form)[0], int(form["message_id"])
        most, seconds = self.reaction_rate
        times = self._reaction_times[chat_id]
        times[:] = [each for each in times if each > time.monotonic() - seconds]
        if len(times) >= most:
            raise Refusal(429, "Too Many Requests", retry_after=math.ceil(seconds))
        times.append(time.monotonic())
        if (chat_id, message_id) not in self._messages:
            raise bad("message to react not found")
        emoji = [each["emoji"] for each in json.loads(form.get("reaction", "[]"))]
        allowed = getattr(self._groups.get(chat_id), "reactions", None)
        if len(emoji) > 1:
            raise bad("REACTIONS_TOO_MANY")
        if not emoji:
            self.reactions.pop(message_id, None)
        elif emoji[0] in (REACTIONS if allowed is None else allowed):
            self.reactions[message_id] = emoji[0]
            self.reacted.append(message_id)
        else:
            raise bad("REACTION_INVALID")
        return True

    async def _api_getchatadministrators(self, form):
        if not (group := self._groups.get(int(form["chat_id"]))):
            raise bad("chat not found")
        admins = [user.json() for user in group.admins] + [BOT] * group.bot_is_admin
        return [
            chat_member(user, "administrator" if index else "creator")
            for index, user in enumerate(admins)
        ]

    async def _api_getchatmembercount(self, form):
        if not (group := self._groups.get(int(form["chat_id"]))):
            raise bad("chat not found")
        return self.sizes.get(group.id, len(self._users)) + 1
