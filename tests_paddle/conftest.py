import pytest

import compat


@pytest.fixture(autouse=True)
def _on_paddle():
    with compat.use_backend("paddle"):
        yield
