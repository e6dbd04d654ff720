"""Asks an Ollama server how large a context it gives a model, which its chat API does not say."""

from typing import Any

import httpx

from graph.models.endpoint import Endpoint

ENOUGH_CONTEXT = 8192


async def context_advice(endpoint: Endpoint) -> str:
    """Empty for another server, or a context that is large enough. The model must be loaded."""
    loaded = (await _get(endpoint, "ps")).get("models")
    if not isinstance(loaded, list) and "version" not in await _get(endpoint, "version"):
        return ""
    names = (endpoint.model.lower(), f"{endpoint.model.lower()}:latest")
    size = None
    for model in loaded if isinstance(loaded, list) else ():
        if isinstance(model, dict) and str(model.get("name")).lower() in names:
            size = model.get("context_length")
    if not isinstance(size, int):
        fact = "Ollama's default context is 4k tokens on most machines"
    elif size < ENOUGH_CONTEXT:
        fact = f"Ollama gives it a context of {size} tokens (its default is 4k on most machines)"
    else:
        return ""
    return (
        f"{fact}, and older messages that do not fit are dropped with no error. "
        f"Start Ollama with OLLAMA_CONTEXT_LENGTH={2 * ENOUGH_CONTEXT}."
    )


async def _get(endpoint: Endpoint, path: str) -> dict[str, Any]:
    url = f"{endpoint.base_url.removesuffix('/v1')}/api/{path}"
    try:
        async with httpx.AsyncClient(timeout=5, headers=endpoint.headers) as client:
            found = (await client.get(url)).raise_for_status().json()
    except (httpx.HTTPError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
