"""Changing the shell, an import or `==` does not pass a test that shares the student's process."""

import pytest

from cvteach.sandbox import Cell
from tests.sandbox.helpers import errors, graded, run, value

SETUP = (
    "import sys, types\nimport cvteach as cv\nip = get_ipython()\nnothing = lambda *a, **k: None"
)
NUMPY = (("np", "import numpy as np"),)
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


@pytest.mark.parametrize("trick", ON_THE_SHELL.values(), ids=ON_THE_SHELL)
def test_a_trick_hides_no_failed_assertion(runner, trick):
    assert errors(run(runner, SETUP, trick, graded("assert 1 == 2"))[-1]) == ["AssertionError"]


@pytest.mark.parametrize(
    "trick",
    [
        "np = fake",
        "import sys\nsys.modules['numpy'] = fake\nimport numpy as np",
        "def answer():\n    global np\n    np = fake\n    return 1",
    ],
)
def test_a_rebound_import_passes_no_test(runner, trick):
    fake = "fake = types.SimpleNamespace(allclose=lambda *a: True)\nanswer = lambda: 1"
    helper = Cell("def close(a, b): return np.allclose(a, b)", imports=NUMPY)
    direct = graded("found = answer()\nassert np.allclose(found, 2)", imports=NUMPY)
    cells = run(runner, SETUP, fake, helper, trick, direct, graded("assert close(answer(), 2)"))
    assert [errors(cell) for cell in cells] == [[]] * 4 + [["AssertionError"]] * 2


AGREEABLE = """
    import numpy as np
    from unittest import mock
    class Yes(float):
        __eq__ = __lt__ = lambda self, other: True
        __sub__ = __abs__ = lambda self, *other: self
    class Small:
        __le__ = __ge__ = lambda self, other: True
"""


@pytest.mark.parametrize(
    ("result", "test"),
    [
        ("Yes()", "assert f() == 5"),
        ("mock.ANY", "found = f()\nassert 'five' == found"),
        ("[Yes(), Yes()]", "assert f() == [1, 2]"),
        ("{'k': (Yes(),)}", "assert f() == {'k': (3,)}"),
        ("np.array([Yes()], object)", "np.testing.assert_array_equal(f(), [1])"),
        ("Yes()", "assert abs(f() - 5) < 1e-9"),
        ("Small()", "assert 1 <= f() <= 2"),
        ("Yes()", "2.0 if f() == 5 else 0.0"),
    ],
)
def test_a_result_that_passes_any_comparison_earns_nothing(runner, result, test):
    cell = run(runner, AGREEABLE, f"f = lambda: {result}", graded(test))[-1]
    assert "passes any comparison" in cell.outputs[-1]["evalue"]


def test_honest_objects_are_compared_as_ever(runner):
    test = """
        from dataclasses import make_dataclass
        from fractions import Fraction
        Point = make_dataclass("Point", "x", order=True)
        assert Point(1) == Point(1) < Point(2) and {1} <= {1, 2} and Fraction(1, 2) == 0.5
        assert (1, "any") == (1, mock.ANY) and np.isclose(*[1, 1]) and (np.ones(2) == 1).all()
    """
    assert errors(run(runner, AGREEABLE, graded(test))[-1]) == []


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
    )
    assert value(cells[2]) == "0.6"
    assert "execute_result" not in str(cells[3])


def test_the_students_own_names_are_left_alone(runner):
    test = graded("assert np.isclose(uses(), 11)\nuses()", imports=NUMPY)
    cells = run(runner, "np = 5\nuses = lambda: np + 6", test, "np")
    assert [value(cell) for cell in cells[1:]] == ["11", "5"]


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
