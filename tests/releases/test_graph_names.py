"""A paused flow is stored by node name and state key, so none that was released may go."""

import json
from pathlib import Path

import pytest

from graph.build import build

RELEASES = sorted(Path(__file__).parent.glob("*-graph.json"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_released_nodes_pauses_and_state_keys_are_all_still_there(release):
    released, graph = json.loads(release.read_text("utf-8")), build().builder

    assert set(released["nodes"]) - graph.nodes.keys() == set()
    assert set(released["pauses"].items()) - graph.edges == set()
    assert set(released["state_keys"]) - graph.channels.keys() == set()
