import pytest

import compat


@pytest.fixture(autouse=True)
def _on_torch():
    with compat.use_backend("torch"):
        yield
