"""The code and the catalogue agree, even on error paths that no other test takes."""

import ast
import re
import string
from functools import cache
from typing import NamedTuple

import jinja2
import pytest
from jinja2 import nodes

from graph.registry import BY_NAME
from locales import LANGUAGES, catalogue
from tests.support.paths import ROOT

TEMPLATES = "bot/web/templates"
# For each function that takes a key, the position of that argument.
KEY_POSITIONS = {"wording": 1, "refuse": 1, "locales.text": 1, "Reason.of": 0, "BadFile.of": 0}
KEY_POSITIONS |= {"texts": 0, "texts.plain": 0}
PREFIXED_KEY = re.compile(r"(console|file)_\w+")
CHINESE = re.compile(r"[\u3000-\u303f\u3400-\u9fff，：；？！（）]")


class Use(NamedTuple):
    place: str
    key: str
    # The names of the values passed with the key, or None if the source does not show them.
    values: set[str] | None


def uses_in_template(path):
    for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
        match call:
            case nodes.Call(node=nodes.Name(name="t"), args=[nodes.Const(value=key), *_]):
                yield Use(f"{path.name}:{call.lineno}", key, {each.key for each in call.kwargs})


def uses_in_python(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        match node:
            case ast.Constant(value=str(key)) if PREFIXED_KEY.fullmatch(key) and key not in BY_NAME:
                yield Use(f"{path.name}:{node.lineno}", key, None)
            case ast.Call() if (at := KEY_POSITIONS.get(ast.unparse(node.func))) is not None:
                match node.args[at:]:
                    case [ast.Constant(value=str(key)), *_]:
                        names = {each.arg for each in node.keywords}
                        values = None if None in names else names
                        yield Use(f"{path.name}:{node.lineno}", key, values)


@cache
def uses(folder):
    if folder == TEMPLATES:
        return [use for path in (ROOT / folder).glob("*.html") for use in uses_in_template(path)]
    return [use for path in (ROOT / folder).rglob("*.py") for use in uses_in_python(path)]


def blanks(sentence):
    return {name for _, name, _, _ in string.Formatter().parse(sentence) if name}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("folder", [TEMPLATES, "bot/web", "graph", "knowledge"])
def test_every_key_that_is_named_exists_and_is_given_its_blanks(folder, language):
    known = catalogue(language)

    assert uses(folder)
    assert [use for use in uses(folder) if use.key not in known] == []
    called = [use for use in uses(folder) if use.values is not None]
    assert [use for use in called if use.values != blanks(known[use.key])] == []


def test_no_console_or_file_key_is_unused():
    used = {use.key for folder in (TEMPLATES, "bot", "graph", "knowledge") for use in uses(folder)}

    assert [key for key in catalogue("en") if PREFIXED_KEY.match(key) and key not in used] == []


def test_the_console_holds_no_chinese_text():
    found = [
        f"{path.name}:{number}"
        for path in (ROOT / "bot/web").rglob("*")
        if path.suffix in (".py", ".html", ".js", ".css")
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if CHINESE.search(line)
    ]

    assert found == []


def test_both_languages_say_the_same_things():
    def blanks(language):
        parse = string.Formatter().parse
        return {k: {f[1] for f in parse(v)} - {None} for k, v in catalogue(language).items()}

    assert blanks("zh") == blanks("en")
