from dataclasses import replace

import pytest

from cvteach.sandbox import Runner, why_unconfinable
from tests.sandbox.helpers import SMALL


@pytest.fixture(scope="session")
def runner():
    with Runner(SMALL, confine=why_unconfinable() is None, workers=2) as started:
        yield started


@pytest.fixture(scope="session")
def impatient():
    limits = replace(SMALL, cell_seconds=0.5, notebook_seconds=8)
    with Runner(limits, confine=why_unconfinable() is None, workers=1) as started:
        yield started
