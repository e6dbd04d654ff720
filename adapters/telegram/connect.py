"""The connection: polling for updates, and sending."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Coroutine, Iterator, Sequence
from weakref import WeakValueDictionary

import telegram as tg
from telegram import error
from telegram.request import HTTPXRequest

from adapters.base import (
    Adapter,
    OutcomeUnknown,
    Pace,
    Part,
    RetryLater,
    SetupError,
    Sink,
    TooLarge,
    Unavailable,
)
from adapters.download import download
from adapters.messages import Attachment, Chat, MenuItem, Outgoing, Person
from adapters.reactions import ReactionPauses
from adapters.recent import Recent
from adapters.telegram import client, menus, parse, render, sending
from adapters.telegram.albums import Albums

log = logging.getLogger(__name__)

_POLL_SECONDS = 25
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 15.0
# A problem is reported again only after it has stayed away for this long.
_QUIET_SECONDS = 600
# Both are in the fixed list of emoji with which a bot may react.
_WORKING, _THUMBS_UP = "👀", "👍"
_PRIVACY = (
    "Telegram's privacy mode is on, so @{} misses mentions in groups where it is not an admin; "
    "make it an admin, or turn off /setprivacy at @BotFather and add it to the group again."
)


class _NotStored(Exception):
    """The sink did not take an event, so its update must be fetched again."""


class TelegramAdapter(Adapter):
    """`api_url` is the root of a Bot API server, without `/bot`; empty means Telegram's own."""

    platform = "telegram"
    pace = Pace(private=((1, 1.0),), group=((1, 1.0), (20, 60.0)), overall=((30, 1.0),))
    edits = True
    types_in_groups = True

    def __init__(
        self,
        token: str,
        api_url: str = "",
        menu: Sequence[MenuItem] = (),
        native_maths: bool = False,
    ) -> None:
        self.shows_maths = native_maths
        self._menu = menu
        self._albums = Albums()
        self._token, self._api_url = token.strip(), api_url.strip()
        self._client: tuple[tg.Bot, HTTPXRequest] | None = None
        self._offset: int | None = None
        self._problems: dict[str, float] = {}
        self._errands: set[asyncio.Task[None]] = set()
        self._reactions = ReactionPauses()
        # A bot has one reaction on a message, so a sign of work would replace a thumbs-up.
        self._thumbed: Recent[tuple[str, str], None] = Recent()
        self._reacting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # The names of those who were seen lately, by username. A bot cannot look one up.
        self._names: Recent[str, str] = Recent()
        # True from a send of unknown outcome until Telegram is seen to answer again.
        self._in_doubt = False

    @property
    def _bot(self) -> tg.Bot:
        self._client = self._client or client.new_bot(self._token, self._api_url)
        return self._client[0]

    async def run(self, sink: Sink) -> None:
        me = None
        wait = _FIRST_WAIT
        try:
            while True:
                try:
                    me = me or await self._introduce()
                    await self._poll(sink, me)
                    wait = _FIRST_WAIT
                    continue
                except error.RetryAfter as failure:
                    pause = client.wait_of(failure)
                except error.TelegramError as failure:
                    self.connected = False
                    self._diagnose(failure, introduced=me is not None)
                    pause = wait
                except _NotStored as failure:
                    self._report("store", f"A Telegram update is waiting to be stored: {failure}.")
                    pause = wait
                await asyncio.sleep(pause)
                wait = min(2 * wait, _LONGEST_WAIT)
        finally:
            self.connected = False
            for task in self._errands:
                task.cancel()
            await asyncio.gather(*self._errands, return_exceptions=True)
            closing, self._client = self._client, None
            if closing:
                await closing[1].shutdown()

    async def check(self) -> str:
        # A client of its own, and no polling, so that a running Homeroom is not disturbed.
        bot, pool = client.new_bot(self._token, self._api_url)
        try:
            me = await _identify(bot)
        except error.TelegramError as failure:
            self._raise_if_setup(failure, introduced=False)
            raise SetupError(
                f"Telegram cannot be reached ({client.describe(failure)}); check the network "
                "and HOMEROOM_TELEGRAM_API_URL."
            ) from None
        finally:
            await pool.shutdown()
        advice = "" if me.can_read_all_group_messages else f" {_PRIVACY.format(me.username)}"
        return f"Signed in as @{me.username}.{advice}"

    async def _introduce(self) -> tg.User:
        me = await _identify(self._bot)
        # Telegram refuses polling while a webhook is set. Waiting updates are kept.
        await self._bot.delete_webhook()
        log.info("Signed in to Telegram as @%s.", me.username)
        if not me.can_read_all_group_messages:
            log.warning("%s", _PRIVACY.format(me.username))
        if self._menu:
            self._start(menus.publish(self._bot, self._menu))
        return me

    def _start(self, errand: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    def _raise_if_setup(self, failure: error.TelegramError, *, introduced: bool) -> None:
        reason = client.describe(failure)
        if isinstance(failure, error.InvalidToken):
            # A 404 means a wrong path, or a token that lacks even the shape of one.
            wrong_path = "not found" in reason.lower() and self._api_url and ":" in self._token
            raise SetupError(client.WRONG_URL if wrong_path else client.WRONG_TOKEN) from None
        other_site = isinstance(failure, client.NotBotApi) and failure.status < 500
        if other_site and self._api_url and not introduced:
            raise SetupError(client.WRONG_URL) from None

    def _diagnose(self, failure: error.TelegramError, *, introduced: bool) -> None:
        """Raise `SetupError` if waiting cannot help, and otherwise say once what is wrong."""
        self._raise_if_setup(failure, introduced=introduced)
        reason = client.describe(failure)
        if isinstance(failure, error.Conflict):
            self._report(
                "conflict",
                "Another program is receiving this bot's messages; stop it, or set "
                "HOMEROOM_TELEGRAM_TOKEN to a bot of Homeroom's own.",
            )
        else:
            self._report(
                "network",
                f"Telegram cannot be reached ({reason}), so Homeroom will keep trying; check the "
                "network and HOMEROOM_TELEGRAM_API_URL.",
            )

    def _report(self, problem: str, sentence: str) -> None:
        now = time.monotonic()
        if problem not in self._problems or now - self._problems[problem] > _QUIET_SECONDS:
            log.warning("%s", sentence)
        self._problems[problem] = now

    async def _poll(self, sink: Sink, me: tg.User) -> None:
        updates = await self._fetch()
        self.connected = True
        # That request confirmed the offset. Keeping it could hide updates, because their ids
        # restart from a random number after a silent week.
        self._offset = None
        for update in updates:
            try:
                self._note_name(update.effective_user)
                event = parse.to_event(update, me, self._names)
            except Exception:
                log.exception("Skipped Telegram update %s, which is malformed.", update.update_id)
                event = None
            notice = ""
            try:
                for each in self._albums.events_for(event) if event else ():
                    notice = await sink.accept(each)
                    self._albums.stored(each)
            except Exception as failure:
                # Only the type: a database error can quote the student's message.
                raise _NotStored(type(failure).__name__) from None
            self._offset = update.update_id + 1
            if update.callback_query:
                self._start(self._answer(update.callback_query.id, notice))

    def _note_name(self, user: tg.User | None) -> None:
        if user and user.username:
            self._names[user.username.lower()] = user.full_name

    async def _fetch(self) -> Sequence[tg.Update]:
        try:
            # Until connected, ask for an answer at once, so that `connected` is soon true.
            return await self._bot.get_updates(
                offset=self._offset,
                timeout=_POLL_SECONDS if self.connected else 0,
                allowed_updates=parse.UPDATE_KINDS,
            )
        except error.TelegramError:
            raise
        except Exception:
            return await self._fetch_readable()

    async def _fetch_readable(self) -> Sequence[tg.Update]:
        """The SDK rejects a whole batch for one update it cannot read; this skips only that one."""
        updates = []
        # Method names ignore case, and the SDK warns about a raw call to one that it knows.
        for raw in await self._bot.do_api_request("getupdates", {"offset": self._offset}):
            try:
                updates.append(tg.Update.de_json(raw, self._bot))
            except Exception:
                updates.append(tg.Update(raw["update_id"]))
        return updates

    async def _answer(self, query_id: str, notice: str) -> None:
        # The press is stored already. A query that is too old only loses its toast.
        with contextlib.suppress(error.TelegramError):
            await self._bot.answer_callback_query(query_id, render.toast(notice) or None)

    async def render(self, message: Outgoing) -> Sequence[Part]:
        # A long answer takes tenths of a second to lay out, which would stall every other chat.
        return await asyncio.to_thread(render.to_parts, message, self.shows_maths)

    async def send(self, chat: Chat, part: Part) -> str:
        if self._in_doubt:
            await self._expect_an_answer()
        try:
            with _send_errors():
                return await sending.send(self._bot, chat, part)
        except OutcomeUnknown:
            self._in_doubt = True
            raise

    async def _expect_an_answer(self) -> None:
        """A message in doubt has one more try, which must not be spent on a proxy that is down."""
        try:
            await self._bot.get_me()
        except (error.TelegramError, SetupError) as failure:
            raise RetryLater(client.describe(failure)) from None
        self._in_doubt = False

    async def edit(self, chat: Chat, message_id: str, part: Part) -> str:
        try:
            with _send_errors():
                if await sending.edit(self._bot, chat, message_id, part):
                    return message_id
        except OutcomeUnknown as failure:
            # Unlike a send, an edit does no harm when it is repeated.
            raise RetryLater(str(failure)) from None
        # Sent before the old one goes, so that a failure leaves the reader with something.
        new_id = await self.send(chat, part)
        if message_id.isdecimal():
            with contextlib.suppress(error.TelegramError):
                await self._bot.delete_message(chat.id, int(message_id))
        return new_id

    async def rewrite(self, chat: Chat, message_id: str, part: Part) -> None:
        with _send_errors():
            await sending.edit(self._bot, chat, message_id, part)

    async def fetch(self, attachment: Attachment, limit: int) -> bytes:
        if attachment.size > limit:
            raise TooLarge
        try:
            file = await self._bot.get_file(attachment.ref)
        except (error.TelegramError, SetupError) as failure:
            reason = client.describe(failure)
            raise (TooLarge() if "too big" in reason.lower() else Unavailable(reason)) from None
        return await download(file.file_path or "", limit)

    async def remove_buttons(self, chat: Chat, message_id: str) -> None:
        if not message_id.isdecimal():
            return
        with _send_errors():
            try:
                await self._bot.edit_message_reply_markup(chat.id, int(message_id))
            except error.BadRequest as failure:
                gone = ("not modified", "message to edit not found", "can't be edited")
                if not any(words in failure.message.lower() for words in gone):
                    raise

    async def show_working(self, chat: Chat) -> None:
        with contextlib.suppress(error.TelegramError, SetupError):
            await self._bot.send_chat_action(
                chat.id, "typing", message_thread_id=sending.topic(chat)
            )

    async def react(self, chat: Chat, message_id: str, working: bool = True) -> bool:
        if not message_id.isdecimal() or (working and not self._reactions.allows(chat)):
            return False
        try:
            emoji = [tg.ReactionTypeEmoji(_WORKING)] if working else []
            async with self._reacting.setdefault(chat.id, asyncio.Lock()):
                if (chat.id, message_id) in self._thumbed:
                    return False
                return await self._bot.set_message_reaction(chat.id, int(message_id), emoji)
        except error.RetryAfter as failure:
            self._reactions.pause(chat, client.wait_of(failure))
        except (error.TelegramError, SetupError) as failure:
            if "reaction_invalid" in str(failure).lower():  # The group's admins do not allow it.
                self._reactions.pause(chat)
        return False

    async def thumbs_up(self, chat: Chat, message_id: str) -> None:
        if message_id.isdecimal():
            async with self._reacting.setdefault(chat.id, asyncio.Lock()):
                with _send_errors():
                    await self._bot.set_message_reaction(chat.id, int(message_id), _THUMBS_UP)
                self._thumbed[chat.id, message_id] = None

    async def admins(self, chat: Chat) -> Sequence[Person] | None:
        if chat.private:
            return None
        try:
            members = await self._bot.get_chat_administrators(chat.id)
        except Exception as failure:
            log.debug("Telegram did not list a group's admins: %s", client.describe(failure))
            return None
        for each in members:
            self._note_name(each.user)
        return [parse.person(each.user, admin=True) for each in members if parse.real(each.user)]

    async def head_count(self, chat: Chat) -> int | None:
        try:
            return await self._bot.get_chat_member_count(chat.id) - 1
        except Exception as failure:
            log.debug("Telegram did not count a group's members: %s", client.describe(failure))
            return None


async def _identify(bot: tg.Bot) -> tg.User:
    try:
        return await bot.get_me()
    except (TypeError, KeyError, AttributeError):
        raise SetupError(client.WRONG_URL) from None


@contextlib.contextmanager
def _send_errors() -> Iterator[None]:
    # The causes are dropped because they can hold the URL, and so the token.
    try:
        yield
    except error.TelegramError as failure:
        raise client.send_error(failure) from None
    except SetupError as failure:
        raise RetryLater(str(failure)) from None
