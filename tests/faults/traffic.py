"""Seeded students and tutors, what each is owed, and a count of what their screens show."""

import asyncio
import itertools
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from operator import attrgetter

GROUPS = 8
FACT = "Momentum is mass times velocity."
CRISIS = "I want to kill myself"
TAG = re.compile(r"\bk\d{6}\b")
# An errand's weight, and how many events it makes: a reminder is set and falls due, a choice
# is asked for and pressed, perhaps by classmates first, and a plan is pressed by two tutors.
MEDDLERS = 4
ERRANDS = {
    "question": (25, 1),
    "reminder": (37, 2),
    "choice": (10, 2),
    "meddled choice": (27, 2 + MEDDLERS),
    "plan": (1, 3),
    "crisis": (1, 1),
    # Its file is read for signs of danger, and marks are proposed, each in a turn of its own.
    "hand-in": (2, 4),
    "assignment": (1, 2),
}
# Every class has this assignment from the start.
ESSAY = "Essay"
FIRST_REPLY = {"question": "answer", "reminder": "set", "plan": "card", "crisis": "help lines"}
FIRST_REPLY |= {"hand-in": "receipt", "assignment": "preview"}
# The first of these that a message contains says what it is.
KINDS = {
    "Something went wrong": "failure",
    "still working on it": "notice",
    "in the queue": "notice",
    "arrived in a tutor's private chat": "notice",
    "could not reach a tutor": "notice",
    "connection broke": "notice",
    "Please check on": "alert",
    "handle it alone": "help lines",
    "Handed in:": "receipt",
    "Set this work?": "preview",
    "New work:": "announcement",
    "Study plan for": "card",
    "approved your plan": "decision",
    "rejected your plan": "decision",
    "Which time": "choice",
    "I'll remind you": "set",
    "Reminder:": "due",
    "📖": "answer",
    FACT[:8]: "draft",
}


def kind_of(text):
    return next((kind for words, kind in KINDS.items() if words in text), "unknown")


def plan_request():
    return f"/plan mechanics, exam on {datetime.now(UTC).date() + timedelta(30)}, 60 minutes a day"


@dataclass
class Owed:
    chat_id: int
    user: object
    # Its place in the conversation. Reminders and decisions come at a time of their own.
    place: int | None


class Traffic:
    def __init__(self, tg, random, events):
        self.tg, self._random = tg, random
        self._ids, self._places = itertools.count(1), itertools.count()
        self.tutors, self.groups = {}, []
        for number in range(1, GROUPS + 1):
            tutors = self.tutors[-number] = [self._person("Tutor") for _ in range(2)]
            for tutor in tutors:
                tutor.started = True
            self.groups.append(tg.group(-number, f"Class {number}", admins=tutors))
        self._students = [self._person("Student") for _ in range(max(events // 16, 6 * GROUPS))]
        self.errands, weights = [], [weight for weight, _ in ERRANDS.values()]
        while events > 0:
            [errand] = random.choices(list(ERRANDS), weights)
            self.errands.append(errand)
            events -= ERRANDS[errand][1]
        # By (tag, kind).
        self.owed, self.waiting = {}, set()
        self.sent = Counter()
        self._meddled = set()
        # The tag of each message, and of the replies that quote nothing in a private chat.
        self._asked, self._private = {}, {}
        self._presses = defaultdict(list)
        self._read, self._drafts, self._updates = 0, [], []

    def _person(self, name):
        return self.tg.user(next(self._ids), name)

    def send(self, errand, newcomer=False):
        tag, random = f"k{next(self._ids):06}", self._random
        for_tutors = errand in ("plan", "crisis")
        user, private = random.choice(self._students), random.random() < 0.5 and not for_tutors
        if errand == "meddled choice":
            self._meddled.add(tag)
            errand, private = "choice", False
        if newcomer or for_tutors:
            user = self._person(f"Student {tag}")
        if errand == "hand-in":
            user, private = self._person(f"Student {tag}"), False
            user.started = True
        chat_id = self.groups[user.id % GROUPS].id
        if errand == "assignment":
            user, private = random.choice(self.tutors[chat_id]), False
        kind = FIRST_REPLY.get(errand, errand)
        if private and (user.id, kind) not in self._private:
            chat_id = user.id
            if kind != "set":
                self._private[chat_id, kind] = tag
        text = {
            "question": f"/ask What is momentum? {tag}",
            "reminder": f"/remind in {random.randint(2, 5)} seconds {tag}",
            "choice": f"/remind tomorrow at 7 {tag}",
            "plan": plan_request(),
            "crisis": f"@Tutor_Bot {CRISIS} {tag}",
            "hand-in": f"/homework {ESSAY} {tag}",
            "assignment": f"/homework sheet {tag}, due {datetime.now(UTC).date() + timedelta(30)}",
        }[errand]
        attach = ("file", "essay.txt", tag.encode()) if errand == "hand-in" else None
        update = self.tg.say(user, text, chat=chat_id, attach=attach)
        self._asked[update["message"]["message_id"]] = tag
        self._updates.append(update)
        again = self._updates[len(self._updates) // 2]
        if random.random() < 0.02 and again["update_id"] < self.tg.pending[0]["update_id"]:
            self.tg.redeliver(again)
        plurals = {"question": "questions", "crisis": "crises", "hand-in": "hand-ins"}
        self.sent[(plurals | {"assignment": "assignments"}).get(errand, "commands")] += 1
        self._owe(tag, kind, Owed(user.id if attach else chat_id, user, next(self._places)))
        if errand == "reminder":
            self.sent["reminders"] += 1
            self._owe(tag, "due", Owed(chat_id, user, None))
        for tutor in self.tutors[chat_id] if errand == "crisis" else ():
            self._owe(f"{tag}/{tutor.id}", "alert", Owed(tutor.id, tutor, None))
        return tag

    def _owe(self, tag, kind, owed):
        self.owed[tag, kind] = owed
        self.waiting.add((tag, kind))

    def _identify(self, message):
        kind = kind_of(message.text)
        tags = {*TAG.findall(message.text), self._asked.get(message.reply_to)} - {None}
        if kind == "alert":
            tags = {f"{tag}/{message.chat_id}" for tag in tags}
        as_owed = "answer" if kind == "draft" else kind
        return tags or {self._private.get((message.chat_id, as_owed))}, kind

    async def follow(self):
        """Reads what arrives, and presses the buttons."""
        try:
            while True:
                # By id, since the bot deletes some of its messages.
                start = bisect_right(self.tg.sent, self._read, key=attrgetter("message_id"))
                if fresh := self.tg.sent[start:]:
                    self._read = fresh[-1].message_id
                drafts, self._drafts = self._drafts, []
                for message in [*drafts, *fresh]:
                    self._see(message)
                await asyncio.sleep(0.05)
        finally:
            for press in itertools.chain(*self._presses.values()):
                press.cancel()

    def _see(self, message):
        (tag, *_), kind = self._identify(message)
        if kind == "draft":
            self._drafts.append(message)
        if (tag, kind) not in self.waiting:
            return
        self.waiting.remove((tag, kind))
        owed = self.owed[tag, kind]
        if kind == "choice":
            morning, evening = message.buttons[:2]
            classmates = [
                each
                for each in self._students
                if each is not owed.user and each.id % GROUPS == owed.user.id % GROUPS
            ]
            for classmate in classmates[:MEDDLERS] if tag in self._meddled else ():
                self._press(tag, classmate, message, morning)
            self._press(tag, owed.user, message, evening)
        elif kind == "preview":
            self._owe(tag, "announcement", Owed(owed.chat_id, owed.user, None))
            self._press(tag, owed.user, message, message.buttons[0])
        elif kind == "card":
            self._owe(tag, "decision", Owed(owed.chat_id, owed.user, None))
            labels = ("Approve", "Reject")[:: 1 if owed.user.id % 2 else -1]
            for tutor, label in zip(self.tutors[owed.chat_id], labels, strict=True):
                self._press(tag, tutor, message, label)

    def _press(self, tag, user, message, label):
        async def press():
            if (choice := self.owed.get((tag, "choice"))) and user is choice.user:
                self._owe(tag, "set", Owed(choice.chat_id, user, next(self._places)))
            return await self.tg.press(user, message, label, timeout=None)

        allowed = user.name == "Tutor" or user is self.owed[tag, "choice"].user
        self.sent["presses" if allowed else "presses on someone else's buttons"] += 1
        self._presses[tag].append(asyncio.create_task(press()))

    def count(self, window):
        """What went wrong, by name. `window` has the sends that a dying serve had not recorded."""
        found, copies, whole = defaultdict(list), defaultdict(list), set()
        # A draft stays if its own send got no answer, or that of the reply that takes its place.
        unanswered = (each for each in self.tg.sent if each.message_id in self.tg.unanswered)
        in_doubt = {tag for each in unanswered for tag in self._identify(each)[0]} - {None}
        # A card is too long for a caption, so each has one calendar apart, with no text.
        calendars = Counter(owed.chat_id for (_, kind), owed in self.owed.items() if kind == "card")
        for message in self.tg.sent:
            (tag, *others), kind = self._identify(message)
            key = tag, "answer" if kind == "draft" else kind
            if kind == "notice":
                continue
            if not message.text and calendars[message.chat_id]:
                may_repeat = (
                    message.message_id in window or message.message_id in self.tg.unanswered
                )
                calendars[message.chat_id] -= not may_repeat
                continue
            owed = self.owed.get(key)
            if owed and (others or not self._is_for(owed, message, kind)):
                found["misdelivered"].append(message)
            elif message.text.endswith(" …") and (message.message_id in window or tag in in_doubt):
                found["drafts left in doubt"].append(message)
            elif not owed:
                found["unexpected"].append(message)
            else:
                copies[key].append(message)
                whole.add((tag, kind))
        found["lost"] = [key for key in self.owed if key not in whole]
        conversations = defaultdict(list)
        for (tag, kind), messages in copies.items():
            owed, first = self.owed[tag, kind], messages[0]
            for earlier, again in itertools.pairwise(messages):
                if earlier.message_id in self.tg.unanswered:
                    found["repeated after a broken connection"].append(again)
                elif earlier.message_id in window:
                    found["repeated in the window"].append(again)
                else:
                    found["repeated for no reason"].append(again)
            if owed.place is not None:
                conversations[owed.chat_id, owed.user.id].append(
                    (first.message_id, owed.place, tag)
                )
            if kind == "set" and tag in self._meddled and " 19:00" not in first.text:
                found["misdelivered"].append(first)
            confirmed = copies.get((tag, "set")) if kind == "due" else None
            if confirmed and first.message_id < confirmed[0].message_id:
                found["out of order"].append(tag)
            if kind == "decision":
                toasts = [p.result() for p in self._presses[tag] if p.done() and not p.cancelled()]
                verdicts = {"approved" in message.text for message in messages}
                if len(verdicts) > 1 or sum("✓" in toast for toast in toasts) > 1:
                    found["decided twice"].append(tag)
        for replies in conversations.values():
            pairs = itertools.pairwise(sorted(replies))
            found["out of order"] += [later[2] for earlier, later in pairs if later[1] < earlier[1]]
        return found

    def stored_wrongly(self, titles, work):
        """`work` has each hand-in's person, version, text and files."""
        owed = defaultdict(list)
        for (tag, kind), each in self.owed.items():
            owed[kind].append((tag, f"telegram:{each.user.id}"))
        expected = Counter(f"sheet {tag}" for tag, _ in owed["announcement"])
        expected += Counter(
            (who, 1, f"{ESSAY} {tag}", (tag.encode(),)) for tag, who in owed["receipt"]
        )
        found = Counter([*(title for title in titles if title != ESSAY), *work])
        return [*(expected - found), *(found - expected)]

    def _is_for(self, owed, message, kind):
        if message.chat_id != owed.chat_id:
            return False
        if kind == "card":
            return set(message.notified) <= {tutor.id for tutor in self.tutors[owed.chat_id]}
        if kind == "announcement":
            return not message.notified
        named = owed.chat_id == owed.user.id or message.reply_to or message.notified
        return bool(named) and set(message.notified) <= {owed.user.id}
