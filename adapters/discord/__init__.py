"""Discord, through the gateway and the REST API."""

from adapters.discord.connect import DiscordAdapter

__all__ = ["DiscordAdapter"]
