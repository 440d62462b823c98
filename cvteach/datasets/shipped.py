"""The tables that ship as CSV files: three real ones and the made-up loans."""

from functools import cache
from importlib.resources import files

import numpy as np

from cvteach.core.inputs import Array
from cvteach.datasets.table import Table


def auto() -> Table:
    """Fuel use of 392 cars: `mpg` from six numeric features, with `name` and `origin` as extras.

    >>> auto()["horsepower"][:3]
    array([130., 165., 150.])
    """
    source = "Auto MPG: R. Quinlan, UCI Machine Learning Repository, by way of vega_datasets."
    return _load("auto", "mpg", source, extras=("name", "origin"))


def credit() -> Table:
    """4,454 real loans: `status` (good or bad) from 13 features, some text, some cells missing.

    >>> len(credit()), len(credit().complete())
    (4454, 4039)
    """
    source = "Credit scoring: L. Belanche, by way of G. Sanchez and R's modeldata (MIT)."
    return _load("credit", "status", source)


def weather() -> Table:
    """Seattle from 2012 to 2015, one row a day in order: `temp_max` from `day` and three more.

    >>> weather().columns
    ('day', 'precipitation', 'temp_min', 'wind')
    """
    source = "Seattle weather: NOAA (public domain), by way of vega_datasets."
    return _load("weather", "temp_max", source, extras=("date", "weather"))


def loans() -> Table:
    """40 made-up loans, few enough to grow their tree by hand.

    >>> loans()
    <Simulated table of 40 rows: status from credit, term, income>
    """
    return _load("loans", "status", "Made up for cvteach.", simulated=True)


def _load(
    name: str, target: str, source: str, *, extras: tuple[str, ...] = (), simulated: bool = False
) -> Table:
    data = {heading: column.copy() for heading, column in _columns(name).items()}
    y = np.array(data.pop(target).tolist())
    described = {extra: data.pop(extra) for extra in extras}
    X = np.column_stack(list(data.values()))
    return Table(X, y, tuple(data), target, source, simulated, described)


@cache
def _columns(name: str) -> dict[str, Array]:
    text = (files("cvteach.datasets") / "tables" / f"{name}.csv").read_text(encoding="utf-8")
    cells = np.loadtxt(text.splitlines(), object, delimiter=",", quotechar='"', comments=None)
    return {column[0]: _parse(column[1:]) for column in cells.T}


def _parse(cells: Array) -> Array:
    try:
        return np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return np.array([cell or None for cell in cells], dtype=object)
