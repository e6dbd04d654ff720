"""A Telegram server whose connections break before it has taken a message."""

import itertools
from collections import Counter

from tests.faults.traffic import kind_of
from tests.support.fakes.telegram import FakeTelegram
from tests.support.fakes.telegram_types import Breakage

_SENDS = ("sendMessage", "sendPhoto", "editMessageText")


class BreakingTelegram(FakeTelegram):
    def __init__(self):
        super().__init__()
        # Given a message's kind, whether to break its first try.
        self.breaks = lambda kind: False
        # How many were broken, by kind.
        self.broken = Counter()
        self._tried = set()
        self._ways = itertools.cycle([Breakage(arrives=False), Breakage(arrives=False, status=504)])

    async def _handle(self, request):
        method, form = request.match_info["method"], await request.post()
        text = form.get("text") or form.get("caption", "")
        message, kind = (form.get("chat_id"), text, form.get("reply_parameters")), kind_of(text)
        if method in _SENDS and message not in self._tried and self.breaks(kind):
            self._tried.add(message)
            self.broken[kind] += 1
            self._failures[method.lower()].appendleft(next(self._ways))
        return await super()._handle(request)
