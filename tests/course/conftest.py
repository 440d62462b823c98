import shutil
from contextlib import nullcontext

import pytest

from cvteach.course.common.layout import find_course
from cvteach.course.mark.desk import Desk
from cvteach.sandbox import Runner, why_unconfinable
from tests.course.builder import WRONG_ADD, Copy, make_course
from tests.course.marking import graded_class


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course to read from, never to change."""
    return make_course(tmp_path_factory.mktemp("released"))


@pytest.fixture
def course(released, tmp_path):
    return find_course(shutil.copytree(released.root, tmp_path / "course"))


@pytest.fixture(scope="module")
def one_warm_runner():
    """Warming up is most of the cost of grading two students."""
    with (
        Runner(confine=not why_unconfinable(), judge={}) as runner,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr("cvteach.course.grade.runner_for", lambda *_, **__: nullcontext(runner))
        yield


@pytest.fixture
def inbox(course, tmp_path):
    Copy(course).solved().save(tmp_path / "in" / "ada" / "hw.ipynb")
    Copy(course).solved(add=WRONG_ADD).save(tmp_path / "in" / "bo" / "hw.ipynb")
    return tmp_path / "in"


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    return graded_class(tmp_path_factory.mktemp("graded"))


@pytest.fixture
def desk(graded_once, tmp_path):
    """A copy of a graded class, ready to mark."""
    course = find_course(shutil.copytree(graded_once.root, tmp_path / "marked"))
    return Desk(course, "a key", host="Ada")
