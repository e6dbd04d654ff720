"""A class in a Discord channel."""

import contextlib
import re

from adapters.discord.render import WRITE, unescaped
from tests.support.fakes import discord as fake
from tests.support.platforms.base import Seen, Stage

PEOPLE = {"student": fake.STUDENT, "classmate": fake.CLASSMATE, "tutor": fake.TUTOR}
WHO = {number: who for who, number in PEOPLE.items()}
PLACES = {fake.dm(number)["id"]: who for who, number in PEOPLE.items()}
KINDS = {"png": "photo", "mp3": "voice"}


class DiscordStage(Stage):
    async def __aenter__(self):
        self.server = await fake.FakeDiscord().__aenter__()
        self.server.on_message = self._record
        self.server.owner = fake.TUTOR
        self.settings = {
            "discord_token": fake.TOKEN,
            "discord_api_url": self.server.url,
            "discord_tutor_role": "Tutors",
        }
        self.seen = []
        self._sessions = 0
        # Buttons stay on a screen that is out of date.
        self._buttons = {}
        # As the set-up page advises; without it a tutor is known only once they have spoken.
        self.server.members_intent = True
        return self

    async def __aexit__(self, *failure):
        await self.server.__aexit__(*failure)

    def _record(self, message):
        seen = next((each for each in self.seen if each.raw is message), None)
        if not seen:
            seen = Seen("", PLACES.get(message["channel_id"], "group"), raw=message)
            self.seen.append(seen)
        text = re.sub(r"(?<!\\)<@(\d+)>", lambda m: fake.NAMES.get(m[1], m[0]), message["content"])
        seen.text = unescaped(re.sub(r"(?<!\\)\*{1,3}", "", text))
        offered = {each["label"]: each["custom_id"] for each in fake.buttons(message)}
        self._buttons.setdefault(message["id"], {}).update(offered)
        seen.options = [label for label, key in offered.items() if not key.endswith(f":{WRITE}")]
        seen.notified = [WHO.get(each, each) for each in message["notified"]]
        seen.files = [(KINDS.get(name[-3:], "file"), name, data) for name, data in message["files"]]

    async def attach(self, port):
        await self.server.until(lambda: self.server.sessions > self._sessions, 120)
        self._sessions = self.server.sessions

    async def say(self, who, text, *, private=False, reply_to=None, attach=None):
        await self.server.say(
            PEOPLE[who],
            text if private or reply_to else f"<@{fake.BOT}> {text}",
            None if private else fake.CHANNEL,
            reply_to=reply_to and reply_to.raw,
            attach=[attach] if attach else (),
        )

    async def choose(self, who, message, label):
        button = self._buttons[message.raw["id"]][label]
        press = await self.server.press(PEOPLE[who], message.raw, button)
        # A notice follows the acknowledgement, and nothing says that none will.
        with contextlib.suppress(TimeoutError):
            await self.server.until(lambda: press.private, 3)
        return unescaped("\n".join(press.private))

    async def changed(self):
        await self.server.changed()
