from functools import partial

import pytest

from tests.bridge.running import run, serving


@pytest.fixture
def cli(tmp_path):
    """Run the command in a scratch home, and check its exit status."""
    return partial(run, tmp_path)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home"), "--verbose") as running:
        yield running
