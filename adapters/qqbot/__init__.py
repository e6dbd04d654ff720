"""QQ, through the official bot API in WebSocket mode."""

from adapters.qqbot.connect import QQBotAdapter

__all__ = ["QQBotAdapter"]
