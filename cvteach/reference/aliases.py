"""Short names for the things that the answers take and give."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Splits = Sequence[tuple[Array, Array]]  # (train, validation) pairs of row numbers
Maker = Callable[..., Any]  # gives a new, unfitted model or step
Params = dict[str, Any]  # one candidate: a value for each name
Grid = Mapping[str, Sequence[Any]]
Evaluate = Callable[[Params], float]
