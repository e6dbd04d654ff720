"""For `busy_group`: each platform's local server with a whole class in it, and its rate limits.

Edits count against a rate as sends do.
"""

import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from tests.support.fakes import discord, onebot, qqbot
from tests.support.fakes.telegram_types import Refusal
from tests.support.platforms.discord import DiscordStage
from tests.support.platforms.onebot import GROUP, OneBotStage
from tests.support.platforms.qqbot import QQBotStage
from tests.support.platforms.telegram import TelegramStage


@dataclass(frozen=True, slots=True)
class Post:
    """A message from the bot, as it was last written."""

    text: str
    private: bool
    at: float


class Platform(ABC):
    stage: Any

    def __init__(self, students: int) -> None:
        self.students = range(students)
        self.posts: dict[object, Post] = {}
        # The times at which the group was shown typing.
        self.typing: list[float] = []
        self.refused = 0
        self._sends: dict[object, list[float]] = defaultdict(list)

    @abstractmethod
    def prepare(self) -> None:
        """Add the students to the running server, and hook into what it is sent."""

    @abstractmethod
    async def say(self, student: int, text: str, private: bool = False) -> object:
        """Returns the message's id."""

    @abstractmethod
    def has_reaction(self, message: object) -> bool: ...

    def shown(self, words: str, since: float = 0, private: bool = False) -> float | None:
        there = (each for each in self.posts.values() if each.private == private)
        return next((each.at for each in there if words in each.text and each.at >= since), None)

    def signs_for_all(self) -> list[float]:
        notices = (each for each in self.posts.values() if "Several people" in each.text)
        return [*self.typing, *(each.at for each in notices)]

    def _note(self, key: object, text: str, private: bool) -> None:
        self.posts[key] = Post(text.replace("\\", ""), private, time.monotonic())

    def _wait_for(self, chat: object, most: int, seconds: float) -> float:
        """Count a send. If it is one too many, the seconds that it should have waited."""
        now, sends = time.monotonic(), self._sends[chat]
        if len(sends) >= most and (wait := sends[-most] + seconds - now) > 0:
            self.refused += 1
            return wait
        sends.append(now)
        return 0


class Telegram(Platform):
    """20 messages a minute in a group."""

    def __init__(self, students: int) -> None:
        super().__init__(students)
        self.stage = TelegramStage()

    def prepare(self) -> None:
        tg = self.stage.tg
        for method in ("_api_sendmessage", "_api_sendrichmessage", "_api_editmessagetext"):
            setattr(tg, method, self._limited(getattr(tg, method)))
        show_typing = tg._api_sendchataction

        def typing(form: dict[str, str]) -> object:
            self.typing += [time.monotonic()] * (int(form["chat_id"]) < 0)
            return show_typing(form)

        tg._api_sendchataction = typing

    def _limited(self, write: Any) -> Any:
        async def limited(form: dict[str, str], *files: object) -> object:
            private = int(form["chat_id"]) > 0
            if not private and (wait := self._wait_for(form["chat_id"], 20, 60)):
                raise Refusal(429, "Too Many Requests", retry_after=math.ceil(wait))
            message = await write(form, *files)
            self._note(message["message_id"], message.get("text", ""), private)
            return message

        return limited

    async def say(self, student: int, text: str, private: bool = False) -> object:
        tg = self.stage.tg
        user = tg.user(100 + student, f"Student {student}")
        said = (
            tg.say(user, text) if private else tg.say(user, f"@Tutor_Bot {text}", self.stage.group)
        )
        return said["message"]["message_id"]

    def has_reaction(self, message: object) -> bool:
        return message in self.stage.tg.reactions


class OneBot(Platform):
    """QQ publishes no rate, so only Homeroom's own applies."""

    def __init__(self, students: int) -> None:
        super().__init__(students)
        self.stage = OneBotStage()

    def prepare(self) -> None:
        qq = self.stage.qq
        qq.groups[GROUP] |= {30000 + student: "member" for student in self.students}
        send = qq._send

        def noted(group: int | None, user: int | None, body: object) -> object:
            result = send(group, user, body)
            self._note(result["message_id"], qq.sent[-1]["text"], not group)
            return result

        qq._send = noted

    async def say(self, student: int, text: str, private: bool = False) -> object:
        body = [text] if private else [onebot.seg("at", qq=str(onebot.BOT)), f" {text}"]
        said = await self.stage.qq.say(30000 + student, None if private else GROUP, *body)
        return said["message_id"]

    def has_reaction(self, message: object) -> bool:
        return message in self.stage.qq.reactions


class Discord(Platform):
    """5 messages in 5 s in a channel, and 4 reactions a second."""

    def __init__(self, students: int) -> None:
        super().__init__(students)
        discord.NAMES.update({str(1000 + each): f"Student {each}" for each in self.students})
        self.stage = DiscordStage()

    def prepare(self) -> None:
        server = self.stage.server
        route = server._route

        def limited(method: str, path: list[str], body: object, files: object) -> object:
            private = path[:2] != ["channels", discord.CHANNEL]
            self.typing += [time.monotonic()] * (path[-1] == "typing" and not private)
            if method == "GET" or path[2:3] != ["messages"]:
                return route(method, path, body, files)
            if wait := self._wait_for(path[1], 5, 5):
                raise discord.Refusal(429, 0, retry_after=wait)
            message = route(method, path, body, files)
            self._note(message["id"], message["content"], private)
            return message

        server._route = limited

    async def say(self, student: int, text: str, private: bool = False) -> object:
        text, channel = (text, None) if private else (f"<@{discord.BOT}> {text}", discord.CHANNEL)
        return (await self.stage.server.say(str(1000 + student), text, channel))["id"]

    def has_reaction(self, message: object) -> bool:
        return message in self.stage.server.reactions


class OfficialQQ(Platform):
    """Only replies are allowed, five to a message. There is no typing or reacting."""

    def __init__(self, students: int) -> None:
        super().__init__(students)
        self.stage = QQBotStage()

    def prepare(self) -> None:
        server = self.stage.server
        server.roles |= {f"S{student}": "member" for student in self.students}
        server.active, show = False, server.on_sent

        def noted(sent: Any) -> None:
            show(sent)
            self._note(sent.index, sent.text, sent.chat != qqbot.GROUP)

        server.on_sent = noted

    async def say(self, student: int, text: str, private: bool = False) -> object:
        return await self.stage.server.say(f"S{student}", text, private=private)

    def has_reaction(self, message: object) -> bool:
        return False


PLATFORMS: dict[str, type[Platform]] = {
    "telegram": Telegram,
    "onebot": OneBot,
    "discord": Discord,
    "qqbot": OfficialQQ,
}
