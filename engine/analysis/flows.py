"""Flow across a line."""

import numpy as np

from ..core.arrays import Floats, Ints, Points


def crossing_rows(
    before: Points, after: Points, start: complex, end: complex
) -> tuple[Ints, Floats, Floats]:
    """Which strides cross a line in plan, how far through the stride, and how many m along it."""
    back = np.conj(end - start) / abs(end - start)
    before, after = (before - start) * back, (after - start) * back
    row = np.flatnonzero((before.imag > 0) != (after.imag > 0))
    before, after = before[row], after[row]
    share = before.imag / (before.imag - after.imag)
    place = before.real + share * (after.real - before.real)
    on_line = (place >= 0) & (place <= abs(end - start))
    return row[on_line], share[on_line], place[on_line]


def steady_flow(times: Floats) -> float:
    """People a second between the tenth and the ninetieth hundredth of those who pass."""
    times = np.sort(times)
    first, last = round(0.1 * (len(times) - 1)), round(0.9 * (len(times) - 1))
    if len(times) < 3 or times[last] == times[first]:
        return 0.0
    return float((last - first) / (times[last] - times[first]))
