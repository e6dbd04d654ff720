"""Chat models behind any OpenAI-compatible endpoint. A model that fails gives None."""

from graph.models.client import Models
from graph.models.endpoint import Endpoint, Role
from graph.models.job import Messages, Preview
from graph.models.meter import Call, estimate_tokens, metering
from graph.models.reply import MAX_REPLY

__all__ = [
    "MAX_REPLY",
    "Call",
    "Endpoint",
    "Messages",
    "Models",
    "Preview",
    "Role",
    "estimate_tokens",
    "metering",
]
