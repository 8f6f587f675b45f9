"""This module holds the array types, and the few array idioms that several stages share.

Points and directions in plan are complex numbers, x + iy. Multiplying by the conjugate of a unit
heading turns an offset into (distance ahead) + i (distance to the left).

A label is a whole number that says which group an entry belongs to, such as a cell's room.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
Points: TypeAlias = NDArray[Any]

# The three limits below only choose the quicker of two methods, and never change a result.
_FEW_ENTRIES = 2000
_MOST_LABELS_PER_ENTRY = 8
_FEW_EDGES = 5000

_LARGEST_REUSED = 33_000_000

_ARCTANGENT = (0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660)
"""arctan(x) / x up to x = 1, by falling powers of x². Abramowitz and Stegun (1964), 4.4.47."""


def reuse_freed_memory() -> None:
    """Have the C library keep the memory of freed arrays, so that the next ones cost no new pages.

    glibc keeps up to twice the largest block that it has seen freed, of at most 32 MiB (see
    M_MMAP_THRESHOLD in its manual). This block is never written to, so it costs nothing.
    """
    np.empty(_LARGEST_REUSED, np.uint8)


def to_plan(points: Floats) -> Points:
    """Turn coordinates of shape (..., 2) or (..., 3) into points in plan, x + iy."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def dot(a: Points, b: Points) -> Floats:
    """Return the dot products of vectors in plan."""
    return np.asarray((np.conj(a) * b).real)


def pick(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """Return `values[rows]` in half the time, for rows that are known to exist. -1 is the last."""
    return values.take(rows, mode="wrap")


def rows_of(mask: Mask) -> Ints:
    """Return the indices at which a mask of one dimension is true.

    `np.flatnonzero` gives the same, but costs five times as much on a small crowd.
    """
    return mask.nonzero()[0]


def unit(vectors: Points) -> Points:
    """Scale vectors in plan to length 1. A zero vector stays zero."""
    return np.asarray(vectors * (1 / np.maximum(np.abs(vectors), 1e-9)))


def angle_of(directions: Points) -> Floats:
    """Return `np.angle` of unit vectors to within 0.0001. On long arrays it is far quicker."""
    quarter_tangent = np.abs(directions - 1) / (2 + np.abs(directions + 1))
    square = quarter_tangent * quarter_tangent
    series = _ARCTANGENT[0] * square
    for coefficient in _ARCTANGENT[1:-1]:
        series += coefficient
        series *= square
    series += _ARCTANGENT[-1]
    return np.asarray(np.copysign(4 * quarter_tangent * series, directions.imag))


def ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    """Map values onto 0 to 1, in a straight line from `zero_at` to `one_at` and level beyond."""
    return np.asarray(((values - zero_at) * (1 / (one_at - zero_at))).clip(0.0, 1.0))


def nearest_on_segments(points: Points, start: Points, end: Points) -> Points:
    """Return the point of each segment that is nearest to the matching one of `points`."""
    along = end - start
    share = dot(points - start, along) / np.maximum(dot(along, along), 1e-12)
    return np.asarray(start + np.clip(share, 0, 1) * along)


def expand_ranges(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """List every integer of the ranges [first, stop).

    The result is two arrays: the index of the range that each integer is from, and the integer.
    """
    counts = np.maximum(stop - first, 0)
    owner = np.arange(len(counts)).repeat(counts)
    values = np.arange(len(owner))
    values -= pick(counts.cumsum() - counts - first, owner)
    return owner, values


def batches(weights: Floats, budget: float) -> Iterator[slice]:
    """Cut a sequence into slices that each weigh about `budget`, to keep temporaries small."""
    batch = np.cumsum(weights) // budget
    edges = np.append(np.flatnonzero(np.diff(batch, prepend=-1)), len(weights))
    return map(slice, edges[:-1], edges[1:])


def distinct(values: Ints) -> Ints:
    """Return the distinct values in ascending order.

    `np.unique` gives the same, but from numpy 2.3 it hashes, which is many times slower on a
    floor's cells.
    """
    ordered = np.sort(values, axis=None)
    return np.asarray(ordered[np.diff(ordered, prepend=ordered[:1] - 1) != 0])


def holds(ordered: Ints, values: Ints) -> Mask:
    """Say which of `values` occur in the sorted array `ordered`, as `np.isin` would."""
    if len(ordered) == 0:
        return np.zeros(values.shape, bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, values), mode="clip") == values)


def least_per_label(labels: Ints, values: Floats) -> Ints:
    """Return the index of the least value of each label that occurs, in the order of the labels."""
    rows = _candidates_for_least(labels, values)
    order = rows[np.lexsort((values[rows], labels[rows]))]
    is_first_of_label = np.diff(labels[order], prepend=-1) != 0
    return np.asarray(order[is_first_of_label])


def _candidates_for_least(labels: Ints, values: Floats) -> Ints:
    """Leave out the rows that lie above their label's least, where that beats sorting them all."""
    if len(labels) > _FEW_ENTRIES and labels.min() >= 0:
        label_count = labels.max() + 1
        if label_count < _MOST_LABELS_PER_ENTRY * len(labels):
            least = np.full(label_count, values.max(), values.dtype)
            np.minimum.at(least, labels, values)
            return rows_of(~(values > pick(least, labels)))
    return np.arange(len(labels))


def renumbered(labels: Ints) -> Ints:
    """Renumber labels of 0 or more so that they count from 0 without gaps, in the same order."""
    return pick(np.cumsum(np.bincount(labels) > 0) - 1, labels)


def places_of(mask: Mask) -> tuple[Ints, Ints]:
    """Return the rows and columns at which a mask is true, in a third of `np.nonzero`'s time."""
    flat = mask.ravel().nonzero()[0]
    row = flat // mask.shape[1]
    return row, flat - row * mask.shape[1]


def mean_per_label(
    labels: Ints, values: Floats, count: int = 0, weights: Ints | None = None
) -> Floats:
    """Return the mean value of each label from 0 up, and 0 for a label that does not occur.

    The result has at least `count` entries. `weights` says how many times each value counts.
    """
    members = np.maximum(np.bincount(labels, weights, count), 1)
    weighed = values if weights is None else values * weights
    return np.asarray(np.bincount(labels, weighed, count) / members)


def centre_per_label(labels: Ints, points: Points) -> Points:
    """Return the mean place in plan of each label from 0 up."""
    x = mean_per_label(labels, points.real)
    y = mean_per_label(labels, points.imag)
    return np.asarray(x + 1j * y)


def rank_within_label(labels: Ints, values: Floats) -> Ints:
    """Count for each entry how many of the same label come before it, in order of value."""
    order = np.lexsort((values, labels))
    rank = np.empty(len(labels), np.int64)
    rank[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return rank


def nearest_points(among: Floats, points: Floats, count: int, reach: float) -> tuple[Floats, Ints]:
    """Find the `count` nearest of `among` for each of n points.

    The result is their distances and their indices, both (n, count) with the nearest first. Beyond
    `reach` the distance is infinite.
    """
    ranks = np.arange(1, count + 1)
    distance, index = cKDTree(among).query(points, ranks, distance_upper_bound=reach)
    return np.asarray(distance), np.asarray(index)


def components(count: int, a: Ints, b: Ints) -> Ints:
    """Label `count` nodes so that those joined by the edges from `a` to `b` share a label."""
    if len(a) < _FEW_EDGES:
        return _components_by_search(count, a, b)
    # Hanging each node on any lower neighbour leaves few trees of a floor's cells to be joined.
    parent = np.arange(count)
    parent[np.maximum(a, b)] = np.minimum(a, b)
    root = _roots(parent)
    tree_of_root = np.cumsum(root == np.arange(count), dtype=np.int32) - 1
    tree = pick(tree_of_root, root)
    tree_a = pick(tree, a)
    tree_b = pick(tree, b)
    joining = rows_of(tree_a != tree_b)
    tree_count = tree_of_root[-1] + 1
    return pick(_components_by_search(tree_count, tree_a[joining], tree_b[joining]), tree)


def _components_by_search(count: int, a: Ints, b: Ints) -> Ints:
    graph = coo_matrix((np.ones(len(a), bool), (a, b)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _roots(parent: Ints) -> Ints:
    """Follow each node's parents up to its root, which is the node that is its own parent."""
    while True:
        grandparent = pick(parent, parent)
        if np.array_equal(grandparent, parent):
            return parent
        parent = pick(grandparent, grandparent)
