"""The list of commands that Telegram shows when someone types a slash."""

import logging
from collections.abc import Sequence

import telegram as tg
from telegram import error

from adapters.messages import MenuItem
from adapters.telegram.client import describe

log = logging.getLogger(__name__)

_MAX_DESCRIPTION = 256


async def publish(bot: tg.Bot, menu: Sequence[MenuItem]) -> None:
    """Commands work without their menu, so a failure is only logged."""
    for scope, items in (
        (tg.BotCommandScopeDefault(), [item for item in menu if not item.for_tutors]),
        (tg.BotCommandScopeAllChatAdministrators(), menu),
    ):
        for language in (None, "zh"):
            commands = [
                (item.name, (item.chinese_about if language else item.about)[:_MAX_DESCRIPTION])
                for item in items
            ]
            try:
                await bot.set_my_commands(commands, scope, language)
            except error.TelegramError as failure:
                log.warning("Telegram did not take the command menu: %s", describe(failure))
                return
