"""A reader's process: it reads one file from its input, writes the result as JSON, and exits."""

import faulthandler
import json
import os
import pkgutil
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import astuple

import psutil

from knowledge.errors import BadFile, Reason
from knowledge.readers import child
from knowledge.readers.limits import broken, check_text

# A reply is longer than the file's text: it has field names, and repeats text in questions.
_REPLY_TO_TEXT = 8


def main(parent: int, seconds: float, parser: str, name: str, *arguments: object) -> None:
    child.inside = True
    # Ctrl+C and a service's stop reach this process too, and the file is not broken for that.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    # This works even if a library never lets that thread run.
    faulthandler.dump_traceback_later(seconds + 5, exit=True)
    # What a library prints must not mix with the reply.
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        result = pkgutil.resolve_name(parser)(sys.stdin.buffer.read(), name, *arguments)
        reply = json.dumps({"result": result}, default=astuple, ensure_ascii=False)
        check_text(len(reply) // _REPLY_TO_TEXT, name)
    except BadFile as error:
        reply = json.dumps({"error": error.reason})
    except MemoryError:
        reply = json.dumps({"error": child.out_of_memory(name).reason})
    except ImportError as error:
        reason = Reason.of("file_missing_component", name=name, cause=error)
        reply = json.dumps({"error": reason})
    except Exception:
        reply = json.dumps({"error": broken(name).reason})
    with out:
        out.write(reply.encode(errors="replace"))


def _exit_after(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
