"""Notices a wish for the daily pushes to stop. It leads only to a question, so it can be broad."""

import re

_LONGEST = 120
_STOP = re.compile(
    r"\b(?:stop|quit|no more|turn off|switch off|mute|unsubscribe|disable|enough|"
    r"do(?:n['’]?t| not) (?:want|need|send|message|text|ping)|(?:sick|tired) of)\b"
    r"|别再?|不要|不用|不想|停[止掉了]|关[掉闭了]|取消|退订",
    re.I,
)
# The bot's messages, as opposed to a friend's or a compiler's.
_PUSHES = re.compile(
    r"\b(?:these|those|your|daily|morning|evening|nightly)(?: \w+)? "
    r"(?:messages?|msgs?|push(?:es)?|notifications?|texts|pings?|nudges?|check.?ins?)\b"
    r"|^(?:(?:please|pls|can|could|you|u|just) )*(?:stop|quit|do(?:n['’]?t| not)) "
    r"(?:messag|text|ping|nagg?|spamm?|notify)(?:e|ing)? me\b"
    r"|^(?:please )?(?:unsubscribe(?: me)?|(?:stop|mute|turn off) (?:the |all )?"
    r"(?:messages|pushes|notifications))(?: please| pls)?\W*$"
    r"|\bsend(?:ing)? me .{0,20}(?:every|each) (?:day|morning|evening|night)\b"
    r"|推送|^退订|(?:每天|天天|每日|早上|早晨|这些).{0,8}(?:消息|通知|给我发|发给我|催我)"
    r"|^(?:请|你)?(?:别|不要|不用)再?(?:给我发|催我)",
    re.I,
)


def asks_to_stop(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_STOP.search(text) and _PUSHES.search(text))
