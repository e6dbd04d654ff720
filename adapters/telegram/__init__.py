"""Telegram, through the Bot API with long polling."""

from adapters.telegram.connect import TelegramAdapter

__all__ = ["TelegramAdapter"]
