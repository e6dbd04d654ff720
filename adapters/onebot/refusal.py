"""What a failed OneBot call means. NapCat gives nearly all of them one code, so words decide."""

import re

from adapters.base import OutcomeUnknown, RetryLater, Undeliverable, Unreachable
from adapters.onebot.parse import Json

_UPLOAD = re.compile(r"transfer failed|上传失败", re.I)
_TIMEOUT = re.compile(r"time ?out|timed out|超时", re.I)
_SHUT_OUT = re.compile(r"禁言|移出|退出|不在.{0,2}群|好友|拒收|muted|not in (the )?group", re.I)
_NETWORK = re.compile(r"网络|离线|频繁|network|offline", re.I)


class Refused(Exception):
    """Its message is the code alone, since the client's wording can quote a student's text."""

    def __init__(self, result: Json) -> None:
        self.code = result.get("retcode")
        self.words = f"{result.get('message')} {result.get('wording')}"
        super().__init__(f"OneBot error {self.code}")

    def as_send_error(self, *, stranger: bool) -> Exception:
        # Files are uploaded before the message is sent, and QQ can refuse one for good.
        if _UPLOAD.search(self.words):
            return Undeliverable(f"{self}: QQ did not take the file")
        if _TIMEOUT.search(self.words):
            return OutcomeUnknown(f"{self}: QQ did not confirm the message")
        if _NETWORK.search(self.words):
            return RetryLater(f"{self}: QQ could not take the message just now")
        if stranger and (self.code == 1200 or _SHUT_OUT.search(self.words)):
            return Unreachable(f"{self}: they must add the bot as a friend")
        if _SHUT_OUT.search(self.words):
            return Unreachable(f"{self}: the bot is muted, removed or not a friend")
        return Undeliverable(f"{self}: QQ refused the message")
