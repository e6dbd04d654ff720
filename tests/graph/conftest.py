import pytest

from tests.fakes.model import FakeModel
from tests.graph.rig import Rig


@pytest.fixture
async def rig():
    async with FakeModel("main") as main, FakeModel("spare") as spare:
        rig = Rig(main, spare)
        yield rig
        await rig.models.close()


@pytest.fixture
def lone(rig):
    """With no model to stand in."""
    rig.models = rig.build(main=rig.main)
    return rig
