import os

import pytest

from .jupyter import CHROMIUM, chromium, jupyterlab


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with jupyterlab() as server:
        yield server
