"""The child process: one JSON request a line, answered by "ready" and then the result."""

import contextlib
import importlib
import json
import os
import sys
import threading

from graph.maths.notation import MathsError

MEMORY = 2 << 30
# The module of each job that is not in `algebra`.
MODULES = {"draw": "drawing", "work": "working"}


def main() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    idle = threading.Event()

    def watch(parent: int) -> None:
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running():
                idle.wait(1)
        os._exit(0)

    # An idle child sees its input close; a busy one needs watching.
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
    for line in sys.stdin:
        job, *arguments = json.loads(line)
        module = importlib.import_module(f"graph.maths.{MODULES.get(job, 'algebra')}")
        print('"ready"', flush=True)
        try:
            reply = json.dumps({"result": getattr(module, job)(*arguments)})
        except MathsError as error:
            reply = json.dumps({"error": str(error)})
        except Exception:  # sympy gives up in many ways
            reply = json.dumps({"error": "I could not work that out."})
        print(reply, flush=True)


if __name__ == "__main__":
    main()
