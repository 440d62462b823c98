import shutil

import pytest

from cvteach.course.common.layout import find_course
from tests.course.builder import make_course


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course to read from, never to change."""
    return make_course(tmp_path_factory.mktemp("released"))


@pytest.fixture
def course(released, tmp_path):
    return find_course(shutil.copytree(released.root, tmp_path / "course"))
