"""A class in a QQ group, through the official bot API."""

import re

from tests.support.fakes.qqbot import APP_ID, GROUP, MENTION, SECRET, FakeQQ
from tests.support.platforms.base import Seen, Stage

# QQ has no toast text; it shows its own words for each code.
TOASTS = {0: "✓", 1: "操作失败", 2: "操作频繁", 3: "重复操作", 4: "没有权限", 5: "仅管理员操作"}


class QQBotStage(Stage):
    async def __aenter__(self):
        self.server = await FakeQQ().__aenter__()
        self.server.on_sent = self._show
        self.settings = {
            "qq_app_id": APP_ID,
            "qq_app_secret": SECRET,
            "qq_api_url": self.server.url,
        }
        self.seen = []
        self._sessions = 0
        return self

    async def __aexit__(self, *error):
        await self.server.__aexit__(*error)

    def _show(self, sent):
        notified = [who.lower() for who in sent.notified]
        if "<qqbot-at-everyone" in sent.text:
            notified.append("everyone")
        text = MENTION.sub("", sent.text) if "markdown" in sent.body else sent.text
        text = text.replace("\u200b", "").strip()
        if "markdown" in sent.body:
            text = re.sub(r"\\([^\w\s]|_)|\*+|~~", lambda found: found[1] or "", text)
        options = [button["render_data"]["label"] for button in sent.buttons]
        if all(map(str.isdecimal, options)):
            for number, label in re.findall(r"(?m)^(\d+)\. (.+)$", text):
                options = [label] if number == "1" else [*options, label]
        members = {private: who for who, private in self.server.private_ids.items()}
        place = "group" if sent.chat == GROUP else members.get(sent.chat, sent.chat).lower()
        files = [sent.file] if sent.file else []
        self.seen.append(Seen(text, place, options, notified, files, sent))

    async def attach(self, port):
        await self.server.until(lambda: self.server.sessions > self._sessions)
        self._sessions = self.server.sessions

    async def say(self, who, text, *, private=False, reply_to=None, attach=None):
        quote = reply_to and reply_to.raw
        await self.server.say(who.upper(), text, private=private, quote=quote, attach=attach)

    async def choose(self, who, message, label):
        index, private = message.options.index(label), message.place != "group"
        if not message.raw.buttons:
            await self.say(who, str(index + 1), private=private, reply_to=message)
            return ""
        data = message.raw.buttons[index]["action"]["data"]
        return TOASTS[await self.server.press(who.upper(), data, private=private)]

    async def changed(self):
        await self.server.changed()
