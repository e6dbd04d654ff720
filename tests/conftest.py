import os

import pytest

pytest_plugins = ["tests.services", "tests.school", "tests.console", "tests.process"]


@pytest.fixture(autouse=True)
def no_operator_settings(monkeypatch):
    """A developer's own settings must not aim a test at a real platform or model."""
    for name in [name for name in os.environ if name.startswith("HOMEROOM_")]:
        monkeypatch.delenv(name)
