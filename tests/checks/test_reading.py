"""An array is read as a list of its items would be."""

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks import reading
from cvteach.checks.engine.values import MOST_ITEMS


@pytest.mark.parametrize(
    "array", [np.array(["1.5", "2"], object), np.zeros((2, 2)), np.zeros(MOST_ITEMS + 1)], ids=len
)
def test_text_a_table_and_too_many_are_no_flat_numbers(array):
    with pytest.raises(cv.Wrong):
        reading.numbers(array)


@pytest.mark.filterwarnings("ignore:.*masked element")
def test_a_masked_number_stays_hidden():
    np.testing.assert_equal(reading.numbers(np.ma.array([1.0, 2.0], mask=[0, 1])), [1, np.nan])
