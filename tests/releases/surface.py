"""Lists all that a checkout offers to programs and people, as JSON.

At a release, run this file in that release's checkout and keep what it prints:

    PYTHONPATH=. python -P path/to/surface.py > VERSION-surface.json
"""

import ast
import dataclasses
import importlib
import inspect
import json
from pathlib import Path
from types import SimpleNamespace

PACKAGES = ("adapters", "bot", "graph", "knowledge", "locales", "memory", "schedules")
_STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def signature(function):
    """Such as "async a b= * c": `=` marks a default, and names after `*` are keywords only."""
    words = ["async"] if inspect.iscoroutinefunction(function) else []
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return "*args **kwargs"
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        default = "" if each.default is each.empty else "="
        words.append(f"{_STARS.get(each.kind, '')}{each.name}{default}")
    return " ".join(words)


def _members(cls):
    """A class's signature under "()", each method's under its name, and None for other members."""
    if issubclass(cls, dict):
        return {"{}": sorted(cls.__annotations__), "required": sorted(cls.__required_keys__)}
    found = {"()": signature(cls)}
    if dataclasses.is_dataclass(cls):
        found |= {field.name: None for field in dataclasses.fields(cls)}
    for name, member in vars(cls).items():
        is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
        found[name] = signature(getattr(cls, name)) if is_method else None
    return {name: found[name] for name in found if not name.startswith(("_", "model_"))}


def _public_names(path):
    """What a module defines, lists in `__all__`, or imports as `name as name`."""
    for node in ast.parse(path.read_text("utf-8")).body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Assign(targets=[ast.Name(id="__all__")]):
                yield from ast.literal_eval(node.value)
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                yield from (each.id for each in ast.walk(target) if isinstance(each, ast.Name))
            case ast.ImportFrom():
                yield from (each.name for each in node.names if each.asname == each.name)


def python_names(root):
    found = {}
    for path in sorted(each for package in PACKAGES for each in (root / package).rglob("*.py")):
        name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        if name.startswith("memory.migrations."):
            continue
        module, found[name] = importlib.import_module(name), {}
        for public in _public_names(path):
            if public.startswith("_") or public == "log":
                continue
            value = getattr(module, public)
            if inspect.isclass(value) and value.__module__.startswith(PACKAGES):
                found[name][public] = _members(value)
            else:
                is_function = callable(value) and inspect.isfunction(inspect.unwrap(value))
                found[name][public] = signature(value) if is_function else None
    return found


def cli_commands():
    from typer.main import get_command

    from bot.cli import cli

    def walk(words, command):
        yield words
        for parameter in command.params:
            yield from (f"{words} {flag}" for flag in [*parameter.opts, *parameter.secondary_opts])
        for name, inner in getattr(command, "commands", {}).items():
            yield from walk(f"{words} {name}", inner)

    return sorted(walk("homeroom", get_command(cli)))


def chat_commands():
    from graph.commands import ALIASES

    return sorted(f"/{each} is /{name}" for name in ALIASES for each in (name, *ALIASES[name]))


def settings():
    from bot.settings import PREFIX, Settings

    return sorted(f"{PREFIX}{name.upper()}" for name in Settings.model_fields)


def routes():
    from fastapi.routing import iter_route_contexts

    from bot.web import web_app

    web = web_app(SimpleNamespace(adapters={}))
    found = iter_route_contexts(web.routes)
    return sorted(f"{method} {each.path}" for each in found for method in each.methods or ["GET"])


LISTS = (cli_commands, chat_commands, settings, routes)

if __name__ == "__main__":
    surface = {each.__name__: each() for each in LISTS} | {"python": python_names(Path.cwd())}
    print(json.dumps(surface, ensure_ascii=False, indent=1))
