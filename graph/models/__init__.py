"""Chat models behind any OpenAI-compatible endpoint. A model that fails gives None."""

from graph.models.client import Models
from graph.models.endpoint import Endpoint, Role
from graph.models.job import Messages, Preview
from graph.models.meter import CONTENT_REFUSED, Call, estimate_tokens, how_many_fit, metering
from graph.models.pictures import WithPictures
from graph.models.reply import MAX_REPLY
from graph.models.tool_loop import Round

__all__ = [
    "CONTENT_REFUSED",
    "MAX_REPLY",
    "Call",
    "Endpoint",
    "Messages",
    "Models",
    "Preview",
    "Role",
    "Round",
    "WithPictures",
    "estimate_tokens",
    "how_many_fit",
    "metering",
]
