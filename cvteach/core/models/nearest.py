"""Which rows are nearest. `nearest_by_sorting` is the definition, and serves small tables.

On large ones, a matrix product gives rough distances. These rule out nearly every row, with room
left for their rounding error. The rest are measured exactly only where it could reorder them.
"""

import numpy as np

from cvteach.core.inputs import Array, Floats, Indices
from cvteach.core.progress import progress

SMALL = 3_000  # pairs, below which sorting them all is quicker
BLOCK_CELLS = 15_000  # how many numbers to work on at once
BLOCK_POINTS = 128


def nearest_by_sorting(points: Floats, rows: Floats, k: int) -> Indices:
    """For each point, the positions of its k nearest rows: nearest first, then earliest first."""
    distances = squared_distances(points[:, None], rows)
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Along the last axis. The fixed memory order fixes the rounding, and with it the ties."""
    differences = np.subtract(a, b, order="C")
    return np.asarray(np.square(differences, out=differences).sum(axis=-1))


def nearest(points: Floats, rows: Floats, k: int) -> Indices:
    """The same rows, ties included, without sorting every distance."""
    if len(points) * len(rows) <= SMALL and len(points) * rows.size <= 10 * BLOCK_CELLS:
        return nearest_by_sorting(points, rows, k)
    lead = int(rows.var(axis=0).argmax())
    distinct, copies = _distinct(points, lead)
    return _sweep(distinct, np.ascontiguousarray(rows), k, lead)[copies]


def _distinct(points: Floats, lead: int) -> tuple[Floats, Indices]:
    """The points in order of their lead column, without repeats, and where each one went."""
    order = np.lexsort((points @ np.sqrt(np.arange(2, points.shape[1] + 2)), points[:, lead]))
    ordered = points.take(order, axis=0)
    is_new = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    copies = np.empty_like(order)
    copies[order] = is_new.cumsum() - 1
    return ordered[is_new], copies


def _sweep(points: Floats, rows: Floats, k: int, lead: int) -> Indices:
    """Take the points a block at a time. A row far off in the lead column alone cannot be near."""
    order = np.argsort(rows[:, lead])
    along = rows[order, lead]
    origin = np.sort(rows[:: len(rows) // 16 + 1], axis=0)
    origin = origin[len(origin) // 2]
    # (p, |p|², 1) · (−2r, 1, |r|²) is the squared distance from p to r.
    p, r = points - origin, rows.take(order, axis=0) - origin
    left = np.column_stack([p, np.vecdot(p, p), np.ones(len(p))])
    right = np.column_stack([-2 * r, np.ones(len(r)), np.vecdot(r, r)])
    # Where rows lie far apart for their size, as in many columns, half the digits rule out enough.
    size, steps = right[:, -1].mean(), np.diff(r[:BLOCK_POINTS], axis=0)
    if 1e-20 < size < 10 * np.vdot(steps, steps) / BLOCK_POINTS < 1e20 and left[:, -2].max() < 1e20:
        left, right = left.astype(np.float32), right.astype(np.float32)
    found = np.empty((len(points), k), np.intp)
    with progress(len(points), "rows") as advance:
        for start in range(0, len(points), BLOCK_POINTS):
            block = slice(start, start + BLOCK_POINTS)
            low, high = 0, len(rows)
            if len(rows) > 8 * (BLOCK_POINTS + k):
                low, high = _window(points[block, lead], along, left[block], right, k)
            rough = left[block] @ right[low:high].T
            limits = _limits(rough, left[block], k)
            close = np.flatnonzero(rough <= limits[:, None])
            point, place = np.divmod(close, high - low)
            counts = np.bincount(point, minlength=len(rough))
            candidates = _padded(order[low + place], counts, len(rows))
            distances = _padded(rough.take(close), counts, np.inf)
            ranking = distances.argsort(axis=1)[:, : k + 1]
            found[block] = np.take_along_axis(candidates, ranking[:, :k], axis=1)
            gaps = np.diff(np.take_along_axis(distances, ranking, axis=1))
            unsure = np.flatnonzero((gaps <= 2 * _slack(limits, left[block])[:, None]).any(axis=1))
            if len(unsure):
                exact = _first_k(points[start + unsure], rows, candidates[unsure], k)
                found[start + unsure] = exact
            advance(len(rough))
    return found


def _window(ahead: Floats, along: Floats, left: Floats, right: Floats, k: int) -> tuple[int, int]:
    """The run of rows within reach in the lead column, going by the rows alongside the points."""
    first, last = along.searchsorted(ahead[[0, -1]])
    alongside = right[max(0, first - 2 * k) : last + 2 * k]
    reach = np.sqrt(_limits(left @ alongside.T, left, k))
    low, high = (ahead - reach).min(), (ahead + reach).max()
    return int(along.searchsorted(low)), int(along.searchsorted(high, side="right"))


def _limits(rough: Floats, left: Floats, k: int) -> Floats:
    """For each point, a rough distance that none of its k nearest rows can exceed."""
    # The k-th smallest of the groups' minima is no less than the k-th smallest of all.
    depth = max(1, rough.shape[1] // max(64, 6 * k))
    groups = rough.shape[1] // depth
    minima = rough[:, : depth * groups].reshape(-1, depth, groups).min(axis=1)
    minima.partition(k - 1, axis=1)
    kth = np.abs(minima[:, k - 1])
    return np.asarray(kth + _slack(kth, left))


def _slack(distances: Floats, left: Floats) -> Floats:
    """For each point, the most that rounding can have moved a rough distance of this size."""
    rounding = 32 * left.shape[1] * np.finfo(left.dtype).eps
    return np.asarray(rounding * (distances + left[:, -2]) + np.finfo(left.dtype).tiny)


def _padded(values: Array, counts: Indices, filler: float) -> Array:
    """A table whose rows hold `counts` of the values each, in turn."""
    filled = np.arange(counts.max()) < counts[:, None]
    table = np.full(filled.shape, filler)
    table[filled] = values
    return table


def _first_k(points: Floats, rows: Floats, candidates: Indices, k: int) -> Indices:
    """Measure each point's candidates exactly, and keep its best k. `len(rows)` is no candidate."""
    candidates = np.sort(candidates)  # so that the stable sort below breaks ties by position
    filled = candidates < len(rows)
    point, row = np.nonzero(filled)[0], candidates[filled]
    step = max(1, BLOCK_CELLS // rows.shape[1])
    distances = np.full(filled.shape, np.inf)
    distances[filled] = np.concatenate(
        [
            squared_distances(points.take(point[i : i + step], 0), rows.take(row[i : i + step], 0))
            for i in range(0, len(row), step)
        ]
    )
    return np.take_along_axis(candidates, distances.argsort(axis=1, kind="stable")[:, :k], axis=1)
