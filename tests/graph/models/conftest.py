import pytest

from tests.graph.models.rig import Rig
from tests.support.fakes.model import FakeModel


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
