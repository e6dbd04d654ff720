"""Builds the configured adapters. An SDK is imported only if its platform is used."""

from adapters.base import Adapter
from bot.settings import Settings
from graph.commands import menu


def platforms(settings: Settings) -> list[Adapter]:
    adapters: list[Adapter] = []
    if settings.telegram_token:
        from adapters.telegram import TelegramAdapter

        adapters.append(
            TelegramAdapter(
                settings.telegram_token,
                settings.telegram_api_url,
                menu(),
                settings.telegram_native_maths,
            )
        )
    if settings.discord_token:
        from adapters.discord import DiscordAdapter

        adapters.append(
            DiscordAdapter(
                settings.discord_token,
                settings.discord_api_url,
                settings.discord_tutor_role,
                menu(),
            )
        )
    if settings.onebot_token:
        from adapters.onebot import OneBotAdapter

        adapters.append(OneBotAdapter(settings.onebot_token))
    if settings.qq_app_id or settings.qq_app_secret:
        from adapters.qqbot import QQBotAdapter

        adapters.append(
            QQBotAdapter(
                settings.qq_app_id,
                settings.qq_app_secret,
                settings.qq_api_url,
                settings.qq_group_replies,
                settings.qq_private_replies,
            )
        )
    return adapters
