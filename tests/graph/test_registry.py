"""The flows that are registered fit together."""

from collections import Counter
from typing import get_type_hints

import pytest

from graph.build import FLOWS, STATE_KEYS
from graph.registry import ACTIONS, MODULES, NODE_BY_PURPOSE
from locales import LANGUAGES, catalogue
from schedules.timers.purposes import Purpose
from tests.support.paths import ROOT


def test_every_module_with_a_flow_is_registered():
    declared = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in (ROOT / "graph").rglob("*.py")
        if "\nFLOW = " in path.read_text("utf-8")
    }

    assert declared - set(MODULES) == {
        "graph.intent.entry",
        "graph.conversation.converse",
        "graph.conversation.confirmation",
        "graph.conversation.correction",
    }


def test_every_action_starts_a_node_that_exists():
    nodes = {name for flow in FLOWS for name in flow.nodes}

    assert [action.name for action in ACTIONS if action.node not in {*nodes, ""}] == []


def test_no_two_actions_share_a_name_or_a_command():
    names = Counter(action.name for action in ACTIONS)
    commands = Counter(command for action in ACTIONS for command in action.commands)

    assert [name for name, count in [*names.items(), *commands.items()] if count > 1] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_command_has_its_line_in_the_menu(language):
    keys = {f"menu_{action.commands[0]}" for action in ACTIONS if action.commands}

    assert keys - catalogue(language).keys() == set()


def test_features_that_share_a_state_key_give_it_one_type():
    for flow in FLOWS:
        own = get_type_hints(flow.state)
        assert own == {key: STATE_KEYS[key] for key in own}


def test_every_purpose_of_a_timer_starts_exactly_one_node():
    declared = [purpose for flow in FLOWS for purpose in flow.timers]

    # A pause is ended in the scheduler's transaction, with no turn.
    assert sorted([*declared, Purpose.RESUME]) == sorted(Purpose)
    assert all(node in flow.nodes for flow in FLOWS for node in flow.timers.values())
    assert NODE_BY_PURPOSE.keys() == set(declared)
