"""A judge in another process gives every sample answer the verdict that it gets in a notebook.

This process plays the kernel, since the samples are its functions. What they get in one process is
asserted in tests/checks/test_answers.py.
"""

import importlib
import pkgutil
from contextlib import chdir, closing
from functools import partial

import pytest

from cvteach.checks.engine.subject import Subject
from cvteach.sandbox import Limits
from cvteach.sandbox.judge.process import Judge
from cvteach.sandbox.kernel.link import KernelLink, Line
from cvteach.sandbox.launch import start_judge
from cvteach.sandbox.protocol import ExpectedChecks, Settings
from tests.checks import answers

for module in pkgutil.walk_packages(answers.__path__, f"{answers.__name__}."):
    importlib.import_module(module.name)


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("judge")
    settings = Settings(Limits(), str(scratch), [], 0, [], None)
    with closing(Judge(partial(start_judge, settings, scratch))) as judge:
        with chdir(scratch):
            line = Line(judge.address())
        judge.welcome()

        def verdict(program, answer):
            judge.expect(ExpectedChecks([(0, program)], {}, hidden=True))
            offered = (True, Subject(answer)) if callable(answer) else (False, answer)
            KernelLink(line).call(0, "try", 0, [offered])
            line.end_test()
            outputs, is_complete = judge.verdicts()
            assert is_complete
            assert "metadata" in outputs[0], outputs
            return outputs[0]["metadata"]["cvteach"]

        with line._socket:  # A kernel closes it by ending.
            yield verdict


def spelled(exercise):
    """An expression by which the judge finds an exercise, or one version of it."""
    if isinstance(exercise, str):
        return repr(exercise)
    versions = f"cv.checks.engine.catalogue.find({exercise.name!r}).family.versions"
    return f"next(each for each in {versions} if each.options == {exercise.options})"


def cases():
    """The first right answer to each exercise is quick, and so is every fortieth sample."""
    seen = set()
    for position, sample in enumerate(answers.SAMPLES):
        is_first = sample.right and isinstance(sample.exercise, str) and sample.exercise not in seen
        seen |= {sample.exercise} if is_first else set()
        is_quick = is_first or (position % 40 == 0 and sample.mistake != "never-ends")
        name = f"{sample.exercise}-{sample.mistake or sample.function.__name__}"
        yield pytest.param(sample, id=name, marks=() if is_quick else pytest.mark.slow)


@pytest.mark.parametrize("sample", list(cases()))
def test_verdict(apart, sample):
    verdict = apart(f"cv.check({spelled(sample.exercise)}, __answer__(0))", sample.function)
    found = verdict["status"] == "passed", verdict["mistake"]
    assert found == (sample.right, sample.mistake), verdict["message"]
