"""A program written against a release keeps working: its imports, calls, flags and routes."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from memory.old_names.table import MODULES, NAMES
from tests.releases import surface
from tests.support.paths import ROOT

RELEASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in Path(__file__).parent.glob("*-surface.json")
}
every_release = pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)


def parameters(signature):
    """The names that may be given by position, all the names, and those that must be given."""
    words = signature.removeprefix("async").split()
    star = next((at for at, word in enumerate(words) if word.startswith("*")), len(words))
    named = [word for word in words if not word.startswith("*")]
    required = {word for word in named if not word.endswith("=")}
    return [word.rstrip("=") for word in words[:star]], {w.rstrip("=") for w in named}, required


def takes_old_calls(old, new):
    (old_places, old_names, old_required), (places, names, required) = map(parameters, (old, new))
    stars = [word for word in old.split() if word.startswith("*") and word != "*"]
    return (
        old.startswith("async") == new.startswith("async")
        and places[: len(old_places)] == old_places
        and old_names <= names
        and required <= old_required
        and all(word in new.split() for word in stars)
    )


def breaks(name, old, value):
    """How a value differs from what was released under this name."""
    if isinstance(old, str):
        if not takes_old_calls(old, new := surface.signature(value)):
            yield f"{name} took ({old}) and takes ({new})"
    elif old and "{}" in old:
        yield from (f"{name} lacks {key}" for key in set(old["{}"]) - value.__annotations__.keys())
        yield from (f"{name} needs {key}" for key in value.__required_keys__ - {*old["required"]})
    elif old:
        for member, was in old.items():
            if member == "()":
                yield from breaks(name, was, value)
            elif hasattr(value, member):
                yield from breaks(f"{name}.{member}", was, getattr(value, member))
            elif member not in getattr(value, "__dataclass_fields__", ()):
                yield f"{name}.{member} is gone"


@pytest.mark.slow
@every_release
def test_every_public_name_imports_from_its_old_path_and_takes_its_old_arguments(release):
    broken = []
    for path, names in release["python"].items():
        module = importlib.import_module(path)
        for name, old in names.items():
            if hasattr(module, name):
                broken += breaks(f"{path}.{name}", old, getattr(module, name))
            else:
                broken.append(f"{path}.{name} is gone")

    assert not broken, "\n".join(broken)


@every_release
@pytest.mark.parametrize("listing", surface.LISTS)
def test_every_command_flag_setting_and_route_is_still_there(release, listing):
    released = set(release[listing.__name__])

    assert released
    assert released - set(listing()) == set()


@pytest.mark.parametrize(
    "new", ["a c b=", "a b", "a", "a b= c", "a * b=", "async a b=", "first b="]
)
def test_a_signature_that_would_break_a_caller_is_noticed(new):
    assert takes_old_calls("a b=", "a b= c= * d=")
    assert not takes_old_calls("a b=", new)


def test_the_table_holds_only_what_was_released():
    released = [release["python"] for release in RELEASES.values()]
    stray = [path for path in MODULES if not any(path in each for each in released)]
    stray += [
        f"{path}.{name}"
        for path, names in NAMES.items()
        for name in names
        if not any(name in each.get(path, ()) for each in released)
    ]

    assert stray == []


def test_an_old_path_gives_the_module_itself_so_patching_it_works():
    old, new = map(importlib.import_module, ("memory.roster", "memory.people.roster"))

    assert old is new
    assert new.__spec__.name == "memory.people.roster"


@pytest.mark.slow
@pytest.mark.parametrize("package", ["bot", "graph", "knowledge", "memory", "schedules"])
def test_an_old_path_works_as_a_programs_first_import(package):
    first = next((path for path in MODULES if path.startswith(f"{package}.")), package)

    subprocess.run([sys.executable, "-c", f"import {first}"], cwd=ROOT, check=True)


def test_a_method_that_only_older_programs_use_still_works():
    reason = importlib.import_module("knowledge.errors").Reason("Bad", "坏")

    assert reason.then(".", "。") == ("Bad.", "坏。")
