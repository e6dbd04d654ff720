"""A class on QQ, what it is owed while its client is frozen, and a count of what it was sent."""

import itertools
from collections import Counter, defaultdict

from tests.faults.traffic import CRISIS, TAG, kind_of, plan_request
from tests.support.fakes.onebot import BOT, seg

GROUP, TUTOR = 700100, 20000
REMINDERS, QUESTIONS = 12, 4


class QQClass:
    def __init__(self, client):
        self.client = client
        client.groups[GROUP] = {BOT: "member", TUTOR: "owner"}
        client.friends.add(TUTOR)
        self._students = itertools.count(TUTOR + 1)
        # (tag, kind, the group or person that it is for)
        self.owed = set()
        self.sent = Counter()

    async def set_reminders(self, seconds):
        for number in range(REMINDERS):
            await self._say(f"/remind in {seconds} seconds {{}}", "set", "due", private=number % 2)
        self.sent["reminders"] += REMINDERS

    async def ask_for_the_rest(self):
        for number in range(QUESTIONS):
            await self._say("/ask What is momentum? {}", "answer", private=number % 2)
        await self._say(plan_request(), "card")
        self.owed.add((await self._say(f"{CRISIS} {{}}", "help lines"), "alert", TUTOR))

    async def _say(self, text, *kinds, private=False):
        """A new student writes. Their tag is in their name, and in place of `{}`."""
        user = next(self._students)
        tag, client = _tag(user), self.client
        client.groups[GROUP][user], client.names[user] = "member", f"Student {tag}"
        client.friends.add(user)
        self.owed |= {(tag, kind, user if private else GROUP) for kind in kinds}
        self.sent["messages on QQ"] += 1
        if private:
            await client.say(user, None, text.format(tag))
        else:
            await client.say(user, GROUP, seg("at", qq=str(BOT)), f" {text.format(tag)}")
        return tag

    def _shown(self):
        shown = Counter()
        for message in self.client.sent:
            if (kind := kind_of(message["text"])) != "notice":
                tags = TAG.findall(message["text"]) or [self._reader(message)]
                shown[tags[0], kind, message["group"] or message["user"]] += 1
        return shown

    def _reader(self, message):
        quoted = self.client.messages[message["id"]]["message"][0]
        if quoted["type"] == "reply":
            return _tag(self.client.messages[int(quoted["data"]["id"])]["user_id"])
        return _tag(message["user"] or next(iter(message["notified"]), 0))

    def waiting(self, *kinds):
        return {each for each in self.owed - self._shown().keys() if not kinds or each[1] in kinds}

    def count(self):
        found, shown = defaultdict(list), self._shown()
        found["lost"] = sorted(self.waiting())
        found["unexpected"] = [each for each in shown if each not in self.owed]
        # A client that is restarted has forgotten what it was asked, so nothing can come twice.
        found["repeated for no reason"] = [each for each, times in shown.items() if times > 1]
        return found


def _tag(user):
    return f"k9{int(user):05}"
