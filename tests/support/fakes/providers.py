"""Replies for `FakeModel` that follow a provider's documented rules."""

import json

from graph.models.pictures import TEST_NUMBER
from tests.support.fakes.model import Calls, Refusal


async def deltas(*pieces):
    for piece in pieces:
        yield piece


def obliging(request):
    """Calls the first tool on offer once, and writes JSON when asked for it."""
    if request.pictures:
        return TEST_NUMBER
    if request.tools and not request.results:
        return Calls((request.tools[0], {"say": "x"}))
    return {"right": True, "total": 5} if request.wants_json else "Done"


def thinker(off, refuses=(), field="reasoning_content"):
    """Thinks unless the request holds `off`, refuses some fields, and ignores the others."""

    def reply(request):
        for name in set(refuses) & request.body.keys():
            return Refusal(f"Unrecognized request argument supplied: {name}")
        said = obliging(request)
        if isinstance(said, Calls) or (off and request.body.get(off[0]) == off[1]):
            return said
        return deltas({field: "Let me see."}, said if isinstance(said, str) else json.dumps(said))

    return reply


def tools_only_without_effort(request):
    if request.tools and request.body.get("reasoning_effort") != "none":
        return Refusal(
            "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
    return obliging(request)
