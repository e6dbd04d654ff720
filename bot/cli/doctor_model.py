"""The doctor's checks of one chat model, with advice on which settings to change."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from adapters.base import SetupError
from graph.models import pictures
from graph.models.client import Models
from graph.models.endpoint import Endpoint, Role
from graph.models.job import Messages
from graph.models.provider import Provider, Speed
from graph.models.thinking import NO_EFFORT, SWITCHES, Switch
from graph.tools.base import Tool

# About 1,500 tokens, since on a CPU most of a student's wait goes on reading the prompt.
_PADDING = "This line only makes the prompt as long as a real one. " * 120
_COUNT = "Count from one to twenty in words, and write nothing else."


class _Sum(BaseModel):
    total: int


@dataclass(slots=True)
class Findings:
    works: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


async def check_model(
    models: Models, role: Role, silence: float | None, has_vision: bool = False
) -> Findings:
    """Try a model through the client that turns use. Raises `SetupError` if it gives no reply.

    `models` holds only this endpoint, as "main", so that no fallback answers for it. `silence` is
    how long it may be silent in real use before a fallback takes over, or None if it has none.
    """
    provider, found = await models.provider("main"), Findings()
    await models.text("main", _question())
    if not (speed := provider.speed):
        raise SetupError(provider.complaint)
    _judge_speed(provider.endpoint, speed, silence, found)
    if role in ("main", "fallback"):
        await _try_tool(models, provider, found)
    if role == "vision":
        await _check_vision(models, provider, found)
    else:
        await _try_json(models, provider, found)
    if role == "main":
        await _check_main_sight(models, provider, has_vision, found)
    if role != "fast" and provider.fields.thinking.seen:
        _advise_on_thinking(provider, found)
    return found


def _question() -> Messages:
    return [("system", _PADDING), ("user", _COUNT)]


async def _try_picture(models: Models, provider: Provider) -> str:
    """What the model does with a picture: "reads", "refuses" or "ignores"."""
    reply = await models.text("main", [("user", pictures.number_to_read())])
    if reply is None and not provider.sight.is_blind:
        raise SetupError(f"A request with a picture fails. {provider.complaint}")
    return "refuses" if reply is None else "reads" if pictures.is_read(reply) else "ignores"


async def _check_main_sight(
    models: Models, provider: Provider, has_vision: bool, found: Findings
) -> None:
    sees = provider.endpoint.sees
    instead = "go to the vision model" if has_vision else "go to local text recognition"
    if sees == "off" or (has_vision and sees == "auto"):
        found.works.append(f"It is sent no photos (HOMEROOM_LLM_SEES={sees}): they {instead}.")
    elif (does := await _try_picture(models, provider)) == "reads":
        found.works.append("It sees pictures.")
    else:
        remedy = "" if has_vision else " For diagrams and fractions, set HOMEROOM_LLM_VISION_MODEL."
        found.advice.append(
            f"It {does} pictures. Set HOMEROOM_LLM_SEES=off, so that none is sent to it. "
            f"Photos then {instead}.{remedy}"
        )


async def _check_vision(models: Models, provider: Provider, found: Findings) -> None:
    setting = provider.endpoint.setting
    if (does := await _try_picture(models, provider)) == "refuses":
        raise SetupError(f"It refuses pictures. Set {setting}_MODEL to a model that sees.")
    if does == "reads":
        found.works.append("It sees pictures.")
    else:
        found.advice.append(f"It misread a test picture. Check that {setting}_MODEL can see.")
    if provider.endpoint.answers:
        found.works.append(
            f"If it calls tools, it answers messages about photos ({setting}_ANSWERS=on)."
        )


def _judge_speed(endpoint: Endpoint, speed: Speed, silence: float | None, found: Findings) -> None:
    first, rate = speed.first_token_seconds, speed.tokens_a_second
    pace = f"then {rate:.0f} tokens a second" if rate else "with the whole reply at once"
    found.works.append(f"{endpoint.model} answers: first token after {first:.1f} s, {pace}.")
    if silence is not None and first > 0.8 * silence:
        enough = min(math.ceil(first / 5) * 10, 600)
        found.advice.append(
            f"Another model stands in after {silence:g} s of silence, so this one will often be "
            f"passed over. To wait for it, set HOMEROOM_LLM_SILENCE={enough}."
        )


async def _try_tool(models: Models, provider: Provider, found: Findings) -> None:
    asked = []

    async def look_up(arguments: dict[str, Any]) -> str:
        asked.append(arguments)
        return "Room 12"

    subject = {"subject": {"type": "string"}}
    schema = {"type": "object", "properties": subject, "required": ["subject"]}
    tool = Tool("find_room", "Finds the room in which a subject is taught.", schema, look_up)
    question = [("user", "Use find_room to tell me where physics is taught.")]
    if await models.text("main", question, tools=[tool]) is None:
        raise SetupError(f"A request with a tool fails. {provider.complaint}")
    setting = provider.endpoint.setting
    if asked:
        found.works.append("It calls tools.")
    else:
        fault = "did not call a tool when told to" if provider.takes_tools else "takes no tools"
        found.advice.append(
            f"It {fault}. Without them it cannot act on a message, search or calculate; commands "
            f"still work. Set {setting}_MODEL to a model that calls tools."
        )
    if provider.fields.tools_need_no_effort:
        found.advice.append(
            "It takes tools only when it does not think. Homeroom finds that out after each "
            f"start; to spare those requests, {_how_to_set(provider.endpoint, NO_EFFORT)}."
        )


async def _try_json(models: Models, provider: Provider, found: Findings) -> None:
    thinking = provider.fields.thinking
    question = [("system", "Add the numbers."), ("user", "2 and 3")]
    # Each structured call tries the next way of turning the model's thinking off.
    for _ in range(len(SWITCHES) + 1):
        tried = thinking.switch
        total = await models.structured("main", question, _Sum)
        if total is None or not thinking.seen or thinking.switch == tried:
            break
    if total:
        found.works.append("It writes JSON.")
    elif provider.complaint:
        raise SetupError(f"A request for JSON fails. {provider.complaint}")
    else:
        found.advice.append(
            "It gave no JSON that could be read, which plans, quizzes and checks need. "
            f"Set {provider.endpoint.setting}_MODEL to a stronger model."
        )


def _advise_on_thinking(provider: Provider, found: Findings) -> None:
    if switch := provider.fields.thinking.working:
        found.advice.append(
            "It thinks before it answers, except in short jobs. For quicker answers with no "
            f"thinking, {_how_to_set(provider.endpoint, switch)}."
        )
    else:
        found.advice.append(
            "It thinks before it answers, which is waited for. If the provider has a field that "
            f"turns thinking off, it goes in {provider.endpoint.setting}_EXTRA_BODY."
        )


def _how_to_set(endpoint: Endpoint, switch: Switch) -> str:
    fields, setting = json.dumps(dict([switch])), f"{endpoint.setting}_EXTRA_BODY"
    return (
        f"put {fields[1:-1]} in {setting}" if endpoint.extra_body else f"set {setting}='{fields}'"
    )
