"""QQ, through a OneBot v11 client such as NapCat, which connects to Homeroom."""

from adapters.onebot.connect import OneBotAdapter

__all__ = ["OneBotAdapter"]
