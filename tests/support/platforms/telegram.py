"""A class in a Telegram group."""

from tests.support.fakes.telegram import BOT, FakeTelegram
from tests.support.platforms.base import Seen, Stage


class TelegramStage(Stage):
    async def __aenter__(self):
        self.tg = tg = await FakeTelegram().__aenter__()
        self.people = {
            "student": tg.user(1, "Student A"),
            "classmate": tg.user(2, "Student B"),
            "tutor": tg.user(3, "Tutor"),
        }
        self.people["tutor"].started = True
        self.group = tg.group(-100, "Maths", admins=[self.people["tutor"]])
        self.settings = {"telegram_token": tg.token, "telegram_api_url": tg.url}
        self._seen = {}
        self._sign_ins = 0
        return self

    async def __aexit__(self, *_):
        await self.tg.__aexit__()

    @property
    def seen(self):
        names = {user.id: who for who, user in self.people.items()}
        for sent in self.tg.sent:
            place = names.get(sent.chat_id, "group")
            seen = self._seen.setdefault(sent, Seen("", place, files=sent.files, raw=sent))
            seen.text, seen.options = sent.text, sent.buttons
            seen.notified = [names.get(user, user) for user in sent.notified]
        return [self._seen[sent] for sent in self.tg.sent]

    async def attach(self, port):
        def sign_ins():
            return sum(method == "deleteWebhook" for method, _ in self.tg.calls)

        await self.tg.until(lambda: sign_ins() > self._sign_ins, 120, "Homeroom to sign in")
        self._sign_ins = sign_ins()

    async def say(self, who, text, *, private=False, reply_to=None, attach=None):
        if not (private or reply_to or text.startswith("/")):
            text = f"@{BOT['username']} {text}"
        chat = None if private else self.group
        self.tg.say(self.people[who], text, chat, reply_to=reply_to and reply_to.raw, attach=attach)

    async def choose(self, who, message, label):
        return await self.tg.press(self.people[who], message.raw, label)

    async def changed(self):
        def shown():
            return [(sent.message_id, len(sent.versions), sent.buttons) for sent in self.tg.sent]

        before = shown()
        await self.tg.until(lambda: shown() != before, None)
