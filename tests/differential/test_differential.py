import pytest

from differential.compare import compare


@pytest.mark.client
@pytest.mark.parametrize("seed", range(6))
def test_the_same_hooks_fire_as_in_the_real_client(world, seed):
    disagreements, totals = compare(world, seed)
    assert disagreements == []
    assert totals["occasions"] >= 8
