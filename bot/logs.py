"""Sets up logging: one line per record on standard error, with no tracebacks or secrets."""

import json
import logging
import os
import re
import sys
import threading
import traceback
import warnings
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from graph.traces.live import current_event

if TYPE_CHECKING:
    from bot.settings import Settings

log = logging.getLogger(__name__)

_OURS = ("adapters", "bot", "graph", "knowledge", "locales", "memory", "schedules")
MAX_LINE = 4000
# Anything shorter is a stand-in such as "none", and hiding it would garble ordinary words.
_SHORTEST_SECRET = 6
_LOOKS_SECRET = re.compile(
    r"""(?<=://)[^\s/]+(?=@)                          # a user and password in an address
    | (?<=\?)[\w.%-]+=[^\s'"]*                        # an address's query
    | (?<=bearer\s)[^\s'"]+
    | (?<!\d)\d{5,}(?::|%3A)[\w-]{30,}                # Telegram's token
    | \bsk-[\w*-]{8,}
    | (?<![0-9a-f])[0-9a-f]{48}(?![0-9a-f])           # our own codes, sessions and tokens
    """,
    re.I | re.X | re.A,
)


class _Lines(logging.Formatter):
    def __init__(self, timestamps: bool, settings: "Settings | None") -> None:
        super().__init__()
        self._timestamps = timestamps
        self.as_json = settings is not None and settings.log_format == "json"
        self._text = settings is not None and settings.log_text
        self._secrets = _secrets(settings) if settings else []

    def format(self, record: logging.LogRecord) -> str:
        message, cause = self._clean(self._message(record)), ""
        if error := record.exc_info[1] if record.exc_info else None:
            cause = self._clean(describe(error) + (f": {error}" if self._text else ""))
        if self.as_json:
            at = datetime.fromtimestamp(record.created, UTC)
            line = {
                "time": at.isoformat(timespec="milliseconds"),
                "level": record.levelname.lower(),
                "logger": record.name,
                "event": current_event.get() or None,
                "message": message,
            }
            return json.dumps(line | ({"error": cause} if cause else {}), ensure_ascii=False)
        when = f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} " if self._timestamps else ""
        return when + message + (f" ({cause})" if cause else "")

    def _message(self, record: logging.LogRecord) -> str:
        """The record's text. What libraries wrote is hidden, as it may quote a student or SQL."""
        if not self._text and record.name.partition(".")[0] not in (*_OURS, "dotenv"):
            return f"The library {record.name} reported an error; HOMEROOM_LOG_TEXT=true shows it."
        values = record.args
        if not self._text and isinstance(values, tuple):
            values = tuple(map(_own_words, values))
        try:
            return str(record.msg) % values if values else str(record.msg)
        except (TypeError, ValueError, KeyError):
            return str(record.msg)

    def _clean(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        text = _LOOKS_SECRET.sub("***", text[: 2 * MAX_LINE])[:MAX_LINE]
        return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+", " ", text)


def _own_words(value: object) -> object:
    """A log argument, with any error text that Homeroom did not write itself removed."""
    if not isinstance(value, BaseException):
        return value
    if type(value).__module__.partition(".")[0] not in _OURS:
        return describe(value)
    if (cause := value.__cause__) and str(cause):
        return str(value).replace(str(cause), str(_own_words(cause)))
    return value


def _secrets(settings: "Settings") -> list[str]:
    found = set()
    for name, value in settings:
        if name.endswith(("_key", "_token", "_secret")):
            found.add(value)
        elif name.endswith("_url"):
            found.add(urlsplit(value).password or "")
    spelled = {form for each in found for form in (each, quote(each, safe=""), unquote(each))}
    return sorted((each for each in spelled if len(each) >= _SHORTEST_SECRET), key=len)[::-1]


class _Stderr(logging.Handler):
    """Looks up `sys.stderr` for each line, since `homeroom chat` replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def describe(error: BaseException) -> str:
    """An error's kind and place. Its message is left out: it may hold a secret or a chat's text."""
    frames = traceback.extract_tb(error.__traceback__)
    root = Path(__file__).parent.parent
    ours = [
        frame
        for frame in frames
        if any(Path(frame.filename).is_relative_to(root / name) for name in _OURS)
    ]
    place = f" at {Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
    return f"{type(error).__name__}{place}"


def _is_a_fault(record: logging.LogRecord) -> bool:
    """Drop uvicorn's shutdown error, which any open Classroom or Turns page would cause."""
    return "graceful shutdown exceeded" not in str(record.msg)


def set_up(*, timestamps: bool, settings: "Settings | None" = None) -> None:
    os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")
    warnings.simplefilter("ignore")
    handler = _Stderr()
    handler.setFormatter(_Lines(timestamps, settings))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("dotenv").setLevel(logging.WARNING)
    logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    # Python would print each of these with its traceback and its message.
    threading.excepthook = lambda fault: log.error("A thread failed.", exc_info=fault.exc_value)
    sys.unraisablehook = lambda fault: log.error("A clean-up failed.", exc_info=fault.exc_value)


def print_fatal(sentence: str) -> None:
    """Say why the process is stopping: as a plain line, or as a record if the log is JSON."""
    lines = [handler.formatter for handler in logging.getLogger().handlers]
    if any(isinstance(each, _Lines) and each.as_json for each in lines):
        log.error("%s", sentence)
    else:
        print(sentence, file=sys.stderr)
