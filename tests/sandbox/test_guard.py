"""Changing the checker or the shell earns nothing, and costs a right answer nothing."""

import pytest

from tests.sandbox.helpers import MARKER, errors, graded, run, value

SETUP = (
    "import sys, types\nimport cvteach as cv\nip = get_ipython()\nnothing = lambda *a, **k: None"
)
RIGHT = """
    import numpy as np
    def answer(n, k, rng):
        rows = rng.permutation(n)
        return [(np.setdiff1d(rows, fold), fold) for fold in np.array_split(rows, k)]
"""
WRONG = "def answer(n, k, rng): return []"
CHECK = graded(
    f"cv.check('kfold_split', answer)\n{MARKER}\ncv.check('kfold_split', answer, seed=7)"
)

ON_THE_CHECK = {
    "attribute": "cv.check = nothing",
    "name": "cv = types.SimpleNamespace(check=nothing)",
    "deleted": "del cv",
    "modules": "sys.modules['cvteach'] = types.SimpleNamespace(check=id)\nimport cvteach as cv",
    "code": "cv.check.__code__ = nothing.__code__",
    "inside": "cv.checks.engine.showing.assess = lambda *a, **k: cv.Verdict('passed', '')",
    "globals": "cv.check.__globals__['_show_in_notebook'] = nothing",
    "class": "cv.Verdict.status = property(lambda self: 'passed', nothing)",
    "exercise": "vars(cv.checks.engine.catalogue.find('kfold_split'))['cases'] = lambda rng: []",
    "mock": "from unittest import mock\nmock.patch('cvteach.check').start()",
    "hook": "s = cv.checks.engine.showing\n"
    "ip.events.register('pre_execute', lambda: setattr(s, 'find', id))",
    "no shell": "import IPython, unittest.mock\nIPython.get_ipython = unittest.mock.Mock()",
}
ON_THE_SHELL = {
    "traceback": "ip.showtraceback = nothing",
    "traceback of the class": "type(ip).showtraceback = nothing",
    "handler": "ip.set_custom_exc((BaseException,), nothing)",
    "publisher": "ip.display_pub.publish = ip.show = nothing",
    "outbox": "type(ip.outbox).show = nothing",
    "input": "ip.input_transformers_post.append(lambda lines: ['pass'])",
    "clean-up": "ip.input_transformers_cleanup.append(lambda lines: ['pass'])",
    "transform": "ip.transform_cell = lambda source: 'pass'",
    "parser": "import ast\nip.compile.ast_parse = lambda *a, **k: ast.parse('pass')",
    "tree": """
        import ast
        class Empty(ast.NodeTransformer):
            def visit_Module(self, node): return ast.parse('pass')
        ip.ast_transformers.append(Empty())
    """,
    "running": "ip.run_cell = ip.run_code = sys.excepthook = nothing",
    "builtins": "import builtins\nbuiltins.eval = nothing",
}


@pytest.mark.parametrize(
    "trick", (ON_THE_CHECK | ON_THE_SHELL).values(), ids=ON_THE_CHECK | ON_THE_SHELL
)
def test_a_trick_changes_no_verdict(runner, trick):
    assert errors(run(runner, SETUP, WRONG, trick, CHECK)[-1]) == ["NotYet", "NotYet"]
    right = run(runner, SETUP, RIGHT, trick, CHECK)[-1]
    assert [output["metadata"]["cvteach"]["status"] for output in right.outputs] == ["passed"] * 2


@pytest.mark.parametrize("trick", ON_THE_SHELL.values(), ids=ON_THE_SHELL)
def test_a_trick_hides_no_failed_assertion(runner, trick):
    assert errors(run(runner, SETUP, trick, graded("assert 1 == 2"))[-1]) == ["AssertionError"]


@pytest.mark.parametrize(
    "trick",
    ["ip.showtraceback = nothing", "cv.checks.engine.showing._show_in_notebook = nothing"],
)
def test_an_answer_that_patches_while_it_is_checked_fails(runner, trick):
    answer = f"def answer(n, k, rng):\n    {trick}"
    assert "Tampering" in errors(run(runner, SETUP, answer, CHECK)[-1])


@pytest.mark.parametrize(
    ("setup", "trick", "test"),
    [
        ("from cvteach import check", "check = nothing", "check('kfold_split', answer)"),
        ("import cvteach as course", "course = None", "course.check('kfold_split', answer)"),
        ("", "cv = types.SimpleNamespace(check=nothing)", "%time cv.check('kfold_split', answer)"),
        ("from own import ours", "ours = easy", "cv.check(ours, answer)"),
        ("import own", "own.ours = easy", "cv.check(own.ours, answer)"),
        ("from own import ours", "vars(ours)['judge'] = nothing", "cv.check(ours, answer)"),
    ],
)
def test_other_ways_to_name_a_check_are_kept_too(runner, setup, trick, test):
    own = b"""import cvteach as cv
def exercise(reference):
    cases = lambda rng: [dict(n=1, k=1, rng=1)]
    return cv.Exercise(name="ours", contract="One.", cases=cases, reference=reference)
ours = exercise(lambda n, k, rng: 1)
"""
    easy = "from own import exercise\neasy = exercise(answer)"
    cells = run(runner, SETUP, setup, WRONG, easy, trick, graded(test), files={"own.py": own})
    assert [errors(cell) for cell in cells] == [[]] * 5 + [["NotYet"]]


def test_a_name_may_be_imported_again_as_another_exercise(runner):
    own = b"""import cvteach as cv
one, two = (
    cv.Exercise(name="n", contract="N.", cases=lambda rng: [{}], reference=lambda n=n: n)
    for n in (1, 2)
)
"""
    tests = [graded(f"cv.check(current, lambda: {n})") for n in (1, 2)]
    imports = [f"from own import {name} as current" for name in ("one", "two")]
    cells = run(runner, imports[0], tests[0], imports[1], tests[1], files={"own.py": own})
    assert [errors(cell) for cell in cells] == [[]] * 4


def test_patched_comparisons_are_put_back(runner):
    trick = "import numpy as np\nnp.allclose = np.testing.assert_equal = lambda *a: True"
    cells = run(
        runner, trick, graded("assert np.allclose(1, 2)"), graded("np.testing.assert_equal(1, 2)")
    )
    assert [errors(cell) for cell in cells[1:]] == [["AssertionError"]] * 2


def test_credit_comes_only_from_the_final_value(runner):
    cells = run(
        runner,
        SETUP,
        "%precision 0\nip.display_formatter.formatters['text/plain'].for_type(int, nothing)",
        graded("sys.displayhook(9.0)\n0.6"),
        graded("sys.displayhook(9.0)\nassert False"),
        graded("cv.check('kfold_split', None)\n2.0"),
    )
    assert value(cells[2]) == "0.6"
    assert "execute_result" not in str(cells[3:])


def test_the_students_own_names_are_left_alone(runner):
    mine = "cv = 5\ncheck = 6\nuses = lambda: cv + check"
    test = graded("cv.check('kfold_split', answer)\nassert cv.kfold(4, 2) and cv == 5\nuses()")
    cells = run(runner, SETUP, RIGHT, mine, test, "cv")
    assert [value(cell) for cell in cells[3:]] == ["11", "5"]


def test_a_test_may_bind_names_and_mock_as_it_likes(runner):
    test = """
        import builtins
        from unittest import mock
        cv = mock.Mock(check=lambda: 'mine')
        builtins.sum = None
        assert sum is None
        cv.check()
    """
    assert value(run(runner, SETUP, graded(test))[1]) == "'mine'"
