"""A kernel reads a cell as IPython does, though it seeks magics only where there may be some."""

from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from cvteach.sandbox.kernel.shell import Transformer

LINES = [
    *("x = 1", "x != 2", "x % 2", "if x:\n    pass", "x = (1\n    , 2)", "x = 4 \\\n    / 2"),
    *("%pwd", "!ls", "!!ls", "!= 1", "x = !ls", "x = %pwd", "x?", "??x", ",f a", ";f a", "/f a"),
    *("if x:\n    !ls", "if x:\n\t/f a", "x = \\\n!ls", "%%time", ">>> x", "# note"),
]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=3).map("\n".join))
def test_any_cell_is_translated_alike(cell):
    assert Transformer().transform_cell(cell) == TransformerManager().transform_cell(cell)
