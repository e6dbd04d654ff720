"""A class in a QQ group, through a local NapCat."""

import re

from tests.support.fakes.onebot import BOT, FakeNapCat, seg
from tests.support.platforms.base import Seen, Stage

GROUP = 700100
PEOPLE = {"student": 20001, "classmate": 20002, "tutor": 20003}
_WHO = {str(number): who for who, number in PEOPLE.items()} | {"all": "everyone"}


def _options(text):
    """The last numbered list, if nothing but a hint follows it."""
    found = []
    for number, label in re.findall(r"^(\d+)\. (.+)$", text.rpartition("\n\n")[2], re.M):
        found = [label] if number == "1" else [*found, label]
    return found


class OneBotStage(Stage):
    """Only the tutor is the bot's friend. Students write to it through temporary sessions."""

    async def __aenter__(self):
        self.qq = await FakeNapCat().__aenter__()
        self.qq.groups[GROUP] = dict.fromkeys([BOT, *PEOPLE.values()], "member")
        self.qq.groups[GROUP][PEOPLE["tutor"]] = "owner"
        self.qq.names = dict(zip(PEOPLE.values(), ("Student A", "Student B", "Tutor"), strict=True))
        self.qq.friends.add(PEOPLE["tutor"])
        self.settings = {"onebot_token": self.qq.token}
        self._seen = []
        return self

    async def __aexit__(self, *failure):
        await self.qq.__aexit__(*failure)

    @property
    def seen(self):
        for sent in self.qq.sent[len(self._seen) :]:
            place = "group" if sent["group"] else _WHO[str(sent["user"])]
            notified = [_WHO[each] for each in sent["notified"]]
            text = sent["text"]
            self._seen.append(Seen(text, place, _options(text), notified, sent["files"], sent))
        return self._seen

    async def attach(self, port):
        await self.qq.connect(port)

    async def say(self, who, text, *, private=False, reply_to=None, attach=None):
        body = [seg("reply", id=str(reply_to.raw["id"]))] if reply_to else []
        body += [text] if private else [seg("at", qq=str(BOT)), f" {text}"]
        if attach:
            body.append(self.qq.upload(*attach))
        await self.qq.say(PEOPLE[who], None if private else GROUP, *body)

    async def choose(self, who, message, label):
        number = str(message.options.index(label) + 1)
        await self.say(who, number, private=message.place != "group", reply_to=message)
        return ""

    async def changed(self):
        await self.qq.changed()
