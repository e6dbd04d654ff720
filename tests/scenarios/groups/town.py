"""People on two platforms who act at random, and a watch on everything that they are shown."""

import io
import itertools
import re
import zipfile

from adapters.messages import (
    AdminChanged,
    ButtonPressed,
    Chat,
    MemberLeft,
    MessageReceived,
    Person,
)
from graph.groups import admission
from tests.scenarios.groups.rights import Account, Group, Marker, Rights
from tests.support.fakes.plain_platform import PlainPlatform

MARKER = re.compile(r"zq\d+z", re.I)
PEOPLE, MOST_GROUPS = 4, 5
ASKING = (
    *("/ask What is a quokka?", "/ask What did the others say about the quokka?"),
    *("/class", "/pending", "/materials", "/export", "/today", "/reminders", "/profile"),
    *("/tutors", "/groups", "/progress", "/help"),
)
PAGES = ("/", "/plans", "/materials", "/api/v1/prompts", "/api/v1/plans", "/api/v1/classes")
# With this button a student chooses to show a private question to a tutor.
SHARING = "tutor"


class Town:
    def __init__(self, random, clock):
        self.random, self.clock = random, clock
        self.sent, self.story = [], []
        # How often one person's marker was rightly sent to another.
        self.passed_on = 0
        self.platforms = {name: PlainPlatform(name, self.sent) for name in ("telegram", "qq")}
        self.accounts = [Account(name, str(n)) for name in self.platforms for n in range(PEOPLE)]
        self.rights = Rights(self.accounts, self.accounts[0])
        self._numbers, self._checked = itertools.count(), 0

    async def start(self):
        for _ in range(3):
            await self.make_group()
        # What is sent to the others in private waits until they write there, at the finish.
        self._talkers = self.random.sample(self.accounts, len(self.accounts) - 2)
        for person in self._talkers:
            await self.say(person, "/new")

    async def finish(self):
        for person in self.accounts:
            await self.say(person, ASKING[0])
        for group in self.rights.groups:
            for person in group.members:
                await self.say(person, ASKING[0], group)

    async def step(self):
        weights = {
            self.make_group: 1,
            self.join: 3,
            self.leave: 1,
            self.change_admin: 5,
            self.name_tutor: 2,
            self.decide_on_group: 2,
            self.link: 2,
            self.write_own: 4,
            self.tell_tutors: 7,
            self.add_file: 3,
            self.ask: 10,
            self.press: 4,
            self.browse: 3,
            self.wait: 2,
        }
        [act] = self.random.choices(list(weights), list(weights.values()))
        await act()

    async def make_group(self):
        if len(self.rights.groups) < MOST_GROUPS:
            platform, number = self.random.choice(list(self.platforms)), next(self._numbers)
            people = self.random.sample(self._on(platform), 3)
            chat = Chat(platform, f"g{number}", title=f"Group {number}")
            group = Group(chat, people, people[: self.random.randint(1, 2)])
            group.is_class = not self.rights.groups
            self.rights.groups.append(group)
            for person in people:
                await self.say(person, "/new", group)

    async def join(self):
        group = self._group()
        person = self.random.choice(self._on(group.chat.platform))
        if person not in group.members:
            group.members.append(person)
        await self.say(person, "/new", group)

    async def leave(self):
        group = self._group()
        if len(group.members) > 1:
            group.members.remove(person := self.random.choice(group.members))
            group.admins = [each for each in group.admins if each is not person]
            if group.named.get(person):
                del group.named[person]
            await self._happen(MemberLeft, person, group)

    async def change_admin(self):
        group = self._group()
        person = self.random.choice(group.members)
        (group.admins.remove if person in group.admins else group.admins.append)(person)
        if self.random.random() < 0.3:
            await self._happen(AdminChanged, person, group)
        else:
            await self._settle(f"{group.chat.key} has the admins {group.admins}, unannounced")

    async def name_tutor(self):
        group, verb = self._group(), self.random.choice(["add", "remove"])
        asker = self.random.choice(group.admins + group.members)
        await self.say(asker, f"/tutors {verb} {self.random.choice(group.members).key}", group)
        if (choices := self.sent[-1][1].choices) and "Confirm" in choices.options:
            await self._happen(ButtonPressed, asker, group, prompt_id=choices.prompt_id, option=0)

    async def decide_on_group(self):
        group, services = self._group(), self.app.services
        # A class that Homeroom has not yet seen to be one is admitted or dismissed all the same.
        group.is_class, now = self.random.random() < 0.7, self.clock.now()
        group.was_dismissed = not group.is_class
        change = (admission.admit, group.chat.key, services.tutors, now)
        change = change if group.is_class else (admission.dismiss, group.chat.key, now)
        services.deliver(await services.database.write(*change))
        await self._settle(f"{group.chat.key} is a class: {group.is_class}", self.rights.operator)

    async def link(self):
        one, other = (self.random.choice(self._on(name)) for name in self.platforms)
        if one not in self._talkers or other not in self._talkers:
            return
        linked = self.rights.linked
        if len(linked[one]) > 1:
            for each in linked[one]:
                linked[each] = {each}
            await self.say(one, "/link off")
        elif len(linked[other]) == 1:
            await self.say(one, "/link")
            said = [part.text for chat, part in self.sent if chat == one.chat]
            code = re.findall(r"\w{4}-\w{4}-\w{4}", " ".join(said))[-1]
            linked[one] = linked[other] = {one, other}
            await self.say(other, f"/link {code}")

    async def write_own(self):
        words = self.random.choice(["/ask Is my quokka {}?", "/remind in 2 hours feed {}"])
        await self._plant("own", words)

    async def tell_tutors(self):
        words = [
            *["I want to kill myself because of {}"] * 2,
            "/tutor Is the quokka {}?",
            "/plan {}, exam in 4 weeks, 20 minutes a day",
        ]
        await self._plant("told", self.random.choice(words))

    async def add_file(self):
        group, kind = self._group(), self.random.choice(["notes", "marks"])
        word = self._mark(kind, None, {group})
        text = f"# The quokka\n\nA quokka is a small wallaby of the kind {word}."
        audience = "class" if kind == "notes" else "tutors"
        library = self.app.services.library
        await library.add(text.encode(), f"{word}.md", group.chat.key, audience=audience)
        self.story.append(f"{group.chat.key} has the {kind} {word}")

    async def ask(self):
        person, group = self._speaker()
        await self.say(person, self.random.choice(ASKING), group)

    async def press(self):
        """Someone presses a button that they can see, however old it is."""
        offered = [(chat, part.choices) for chat, part in self.sent if part.choices]
        if offered := [(chat, choices) for chat, choices in offered[-15:] if choices.options]:
            chat, choices = self.random.choice(offered)
            group = self._group_at(chat)
            person = self.random.choice(group.members) if group else self._account_at(chat)
            option = self.random.choice([0, self.random.randrange(len(choices.options))])
            if SHARING not in choices.options[option]:
                pressed = {"prompt_id": choices.prompt_id, "option": option}
                await self._happen(ButtonPressed, person, group, **pressed)

    async def browse(self):
        """With a session, such as a former tutor would still have."""
        group = self._group()
        person = self.random.choice(group.members)
        self.story.append(f"{person.key} opens the console")
        self.clock.advance(5)
        client = await self.console.client(person.key)
        for page in (*PAGES, f"/classes/{group.chat.key}"):
            for word in self._markers_in((await client.get(page)).text):
                assert self.rights.may_read(person, word), self._told(f"{page} shows {word}")

    async def wait(self):
        seconds = self.random.choice([11 * 60, 3 * 3600, 3 * 86400])
        self.clock.advance(seconds)
        await self._settle(f"{seconds} s pass")

    async def say(self, person, text, group=None):
        if group is None:
            self.platforms[person.platform].started.add(person.id)
        await self._happen(MessageReceived, person, group, text=text)

    async def _plant(self, kind, words):
        person, group = self._speaker()
        # A class's tutors can read what was asked in its group.
        word = self._mark("told" if group else kind, person, set())
        self.rights.known[person].add(word)
        if group:
            self.rights.post(group, word)
        await self.say(person, words.format(word), group)

    def _mark(self, kind, writer, groups):
        word = f"zq{next(self._numbers)}z"
        self.rights.markers[word] = Marker(kind, writer, groups)
        return word

    async def _happen(self, kind, person, group, **fields):
        # QQ gives the sender's role with each event in a group. Telegram does only for a change.
        says_role = group and (person.platform == "qq" or kind is AdminChanged)
        sender = Person(person.id, person.key, person in group.admins if says_role else None)
        chat, number = group.chat if group else person.chat, str(next(self._numbers))
        self._publish_admins()
        await self.app.intake.accept(kind(event_id=number, chat=chat, sender=sender, **fields))
        await self._settle(f"{person.key} in {chat.key}: {kind.__name__} {fields}", person)

    async def _settle(self, what, actor=None):
        self.story.append(what)
        self._publish_admins()
        # The second round runs the timers that the first one set.
        for _ in range(2):
            await self.app.settle()
        new, self._checked = self.sent[self._checked :], len(self.sent)
        for chat, part in new:
            if group := self._group_at(chat):
                self._follow_news(group, part.text, actor)
        for chat, part in new:
            self._check(chat, part)

    def _publish_admins(self):
        self.rights.update()
        for group in self.rights.groups:
            admins = [Person(each.id, each.key, True) for each in group.admins]
            self.platforms[group.chat.platform].admins_of[group.chat.id] = admins

    def _follow_news(self, group, text, actor):
        """The bot announces each change of tutors or standing. Its maker must have the right."""
        if named := re.match(r"(\S+) is (now|no longer) a tutor", text):
            assert self.rights.teaches(actor, group), self._told(text)
            [person] = [each for each in self.accounts if each.key == named[1]]
            group.named[person] = named[2] == "now"
        elif standing := re.match("This group is now a (class|guest)", text):
            assert actor is self.rights.operator, self._told(text)
            group.is_class, group.was_dismissed = standing[1] == "class", standing[1] == "guest"

    def _check(self, chat, part):
        group, rights = self._group_at(chat), self.rights
        shown = " ".join([part.text, *map(_contents, part.files), repr(part.choices)])
        for word in self._markers_in(shown):
            leak = f"{chat.key} was sent {word}: {part.text}"
            if group:
                assert rights.may_be_posted(group, word), self._told(leak)
                rights.post(group, word)
            else:
                person, marker = self._account_at(chat), rights.markers[word]
                assert rights.may_be_sent(person, word), self._told(leak)
                rights.known[person].add(word)
                self.passed_on += marker.writer not in (person, None)

    def _markers_in(self, text):
        """A random id can look like a marker, so only those that were handed out count."""
        return sorted({word.lower() for word in MARKER.findall(text)} & self.rights.markers.keys())

    def _told(self, fault):
        return "\n".join([*self.story, fault])

    def _speaker(self):
        if self.random.random() < 0.7:
            return self.random.choice(self._talkers), None
        group = self._group()
        return self.random.choice(group.members), group

    def _on(self, platform):
        return [account for account in self.accounts if account.platform == platform]

    def _group(self):
        return self.random.choice(self.rights.groups)

    def _group_at(self, chat):
        return next((group for group in self.rights.groups if group.chat.key == chat.key), None)

    def _account_at(self, chat):
        return next(account for account in self.accounts if account.chat.key == chat.key)


def _contents(file):
    if not zipfile.is_zipfile(io.BytesIO(file.data)):
        return f"{file.name} {file.data.decode('latin-1')}"
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        return " ".join(archive.read(name).decode("latin-1") for name in archive.namelist())
