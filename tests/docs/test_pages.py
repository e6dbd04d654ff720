"""What the docs point at exists, and the code that they show works."""

import pkgutil
import re
import shutil
import subprocess
import sys

import pytest

from bot.settings import Settings
from graph.build import FLOWS
from graph.diagram import redrawn
from tests.releases.surface import PACKAGES
from tests.support.paths import ROOT

PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]
WALKTHROUGH = ROOT / "docs/developers/adding-an-action.md"
PYTHON = ROOT / "docs/developers/python.md"


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")

    assert not broken, "\n".join(broken)


def test_every_path_that_a_page_names_exists():
    folders = "|".join([*PACKAGES, "tests", "benchmarks", "docs"])
    # The walkthrough makes the countdown files, and capitals stand for any name.
    missing = [
        f"{page.relative_to(ROOT)}: {path}"
        for page in PAGES
        for path in re.findall(rf"`((?:{folders})/[\w./-]*)`", prose(page))
        if not (ROOT / path).exists() and not re.search("countdown|[A-Z]{4}", path)
    ]

    assert not missing, "\n".join(missing)


@pytest.mark.slow
def test_the_diagrams_are_those_of_the_compiled_graph_and_show_every_pause():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")

    assert redrawn(page) == page
    assert [pause for flow in FLOWS for pause in flow.pauses if f"([{pause}])" not in page] == []


def test_every_python_name_that_is_offered_exists():
    rows = re.findall(r"(?m)^\| `([\w.]+)` \| (.*?) \|", prose(PYTHON))

    assert len(rows) > 10
    for module, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            assert pkgutil.resolve_name(f"{module}:{name}")


@pytest.mark.slow
def test_the_example_program_runs(tmp_path, monkeypatch):
    program = re.search(r"(?s)```python\n(.*?)```", PYTHON.read_text("utf-8"))[1]
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)

    assert b"/plan" in run.stdout, run.stderr.decode()


@pytest.mark.slow
def test_an_action_can_be_added_as_the_walkthrough_says(tmp_path, monkeypatch):
    for folder in (*PACKAGES, "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    steps = re.findall(r"`([\w/.]+)`:\n\n```\w+\n((?s:.*?))```", WALKTHROUGH.read_text("utf-8"))
    for name, code in steps:
        path = tmp_path / name
        before = path.read_text("utf-8") if path.exists() else ""
        if path.name == "registry.py":
            path.write_text(before.replace("MODULES = (\n", f"MODULES = (\n{code}"), "utf-8")
        else:
            path.write_text(before + code, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    command = [sys.executable, "-m", "pytest", "-q", steps[-1][0], "tests/graph/test_registry.py"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert len(steps) == 5
    assert run.returncode == 0, run.stdout


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "operators" / "settings.md").read_text("utf-8")

    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []
