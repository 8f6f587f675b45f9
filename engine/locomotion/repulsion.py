"""The repulsion between people, which looks ahead: Moussaïd et al. (2009), Proc. R. Soc. B 276.

It reaches further the faster two people close in, and makes them brake and turn aside. Spacing at
doors, passing and lanes all come from this one term.
"""

import numpy as np

from ..core.arrays import Floats, Points, angle_of, pick, unit
from ..core.threads import in_pieces
from .forces import sum_per_walker
from .parameters import Parameters
from .view import View

DECISIVENESS = 8
"""Someone who is one radian divided by this off a collision course is passed fully on one side."""

BRAKING_FOCUS = 1.5
"""Braking is so many times as narrowly aimed as turning is, as in the paper."""

FADING = 0.25
"""The repulsion fades out over this last share of the distance that people see."""

STANDING_ON_THE_RIGHT = 0.25
"""The share of `keep_right` that holds for passing someone who stands."""

MOST_BRAKING = 0.6
"""The greatest share of their speed that repulsion takes from people, so that it stops nobody."""

MOST_TURNING = 1.2
"""The steepest slope off their course that it turns them by, so they still gain on the exit."""


def repulsion(view: View, velocity: Points, wish: Floats, model: Parameters) -> Points:
    """Sum the repulsion from those ahead of each walker, as a share of the driving force at rest.

    The result and `velocity` are in the frame of each one's course: ahead + i left.
    """
    foreseen = velocity + model.intention * (wish - velocity)
    first_stranger = view.strangers.start
    to_pass = model.keep_right * (view.opposed + np.float32(STANDING_ON_THE_RIGHT) * view.standing)

    def forces_in(rows: slice) -> tuple[Points]:
        strangers = slice(max(first_stranger - rows.start, 0), None)
        place = view.place[rows].copy()
        among_strangers = (max(end - first_stranger, 0) for end in (rows.start, rows.stop))
        place.imag[strangers] += to_pass[slice(*among_strangers)]
        towards = unit(place)

        closing = pick(foreseen, view.me[rows]) - view.velocity[rows]
        interaction = model.foresight * closing + towards
        length = np.maximum(np.abs(interaction), 1e-4)
        direction = interaction * (1 / length)
        reach = model.reach * length
        angle = angle_of(np.conj(direction) * towards)

        overlap = model.body + view.extra_radii_of(rows) - view.distance[rows]
        falloff = np.minimum(overlap, 0) / reach
        miss = np.square(model.turning_focus * reach * angle)
        side = (angle * DECISIVENESS).clip(-1.0, 1.0)
        weight = (view.nearness[rows] * (1 / FADING)).clip(0.0, 1.0)
        force = np.empty(len(angle), np.complex64)
        force.real = -model.braking * weight * np.exp(falloff - BRAKING_FOCUS**2 * miss)
        force.real[strangers] *= model.passing
        force.imag = -model.turning * weight * side * np.exp(falloff - miss)
        return (force * direction,)

    total = sum_per_walker(view.me, in_pieces(forces_in, len(view.me))[0], len(wish))
    total.real = total.real.clip(-MOST_BRAKING, 0.0)
    total.imag = total.imag.clip(-MOST_TURNING, MOST_TURNING)
    return total
