"""What people decide when they look around: which way to turn, whom to follow, how fast to go."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, Mask, Points, dot, ramp, unit
from ..routes import Routes
from .forces import total
from .neighbours import Pairs
from .parameters import Parameters
from .walkers import Walkers

CORRIDOR = 3.0
"""m, the width of those in which speed against density was measured."""

LENGTHWISE = 2.0
"""A wheelchair takes this many times its bulk in a queue, being longer than it is wide."""

STEP_ASIDE = 0.4
"""m/s."""


@dataclass(frozen=True, eq=False)
class View:
    """Directed pairs in which `other` is in front of `me` and has to be reckoned with.

    `place` is (ahead) + i (to the left) as seen along my route, `speed` is theirs along it, and
    `opposed` runs from 0 for someone going my way to 1 for someone oncoming.
    """

    me: Ints
    other: Ints
    place: Points
    distance: Floats
    speed: Floats
    opposed: Floats
    standing: Mask
    apart: Mask
    """Not in my stream."""
    bulk: Floats | float
    """Of the two together."""


def order_of(
    walkers: Walkers, pairs: Pairs, routes: Routes, route: Points, remaining: Floats, walking: Mask
) -> Ints:
    """For each pair in one stream, 1 if `a` is further on and -1 if `b` is; 0 for the others.

    People on different ways are in one stream for as long as those run together.
    """
    a, b = pairs.a, pairs.b
    both = walking[a] & walking[b]
    lead = remaining[b] - remaining[a]
    mixed = np.flatnonzero(both & (walkers.way[a] != walkers.way[b]))
    if len(mixed):
        first, second = a[mixed], b[mixed]
        way, here, there = walkers.way[first], walkers.cell[first], walkers.cell[second]
        together = (dot(routes.heading(way, there), route[second]) > 0.7) & (
            dot(routes.heading(walkers.way[second], here), route[first]) > 0.7
        )
        both[mixed] = together
        within_cell = remaining[second] - routes.remaining(walkers.way[second], there)
        lead[mixed] = routes.remaining(way, there) + within_cell - remaining[first]
    return np.asarray(np.where(lead > 0, 1, -1) * both, np.int8)


def look_ahead(walkers: Walkers, pairs: Pairs, order: Ints, route: Points, walking: Mask) -> View:
    """Of two people in one stream, only the one further from the exit gives way."""
    a, b = pairs.a, pairs.b
    forward, backward = np.flatnonzero(order <= 0), np.flatnonzero(order >= 0)
    apart = np.append(order[forward], order[backward]) == 0
    me, other = np.append(a[forward], b[backward]), np.append(b[forward], a[backward])
    offset = np.append(pairs.offset[forward], -pairs.offset[backward])
    back = np.conj(route)[me]
    place = offset * back

    ahead = np.flatnonzero((place.real > 0) & walking[me])
    me, other, place, back = me[ahead], other[ahead], place[ahead], back[ahead]
    standing, apart = ~walking[other], apart[ahead]
    against = ramp((route[other] * back).real, 0.5, -0.5)
    opposed = against * (apart & ~standing)
    speed = (walkers.velocity[other] * back).real
    bulk = walkers.bulk[me] + walkers.bulk[other] if walkers.bulk.any() else 0.0
    return View(me, other, place, np.abs(place), speed, opposed, standing, apart, bulk)


def sidestep(view: View, wish: Floats, model: Parameters) -> Floats:
    """rad to the left, away from people ahead who are slower than my `wish` or oncoming."""
    aside = view.place.imag + model.keep_right * (view.opposed + 0.25 * view.standing)
    closing = np.clip(1 - view.speed / np.maximum(wish[view.me], 0.1), 0, 2)
    closing = np.maximum(closing, model.oncoming * view.opposed)
    in_the_way = np.exp(-np.square(aside / (model.sidestep_width + view.bulk)))
    nearness = 1 - view.distance / model.sight
    push = np.clip(aside * 12, -1, 1) * in_the_way * nearness * closing
    turn = -model.sidestep * np.bincount(view.me, push, len(wish))
    return np.asarray(np.clip(turn, -model.sidestep_limit, model.sidestep_limit), np.float32)


def density_ahead(view: View, count: int, model: Parameters) -> Floats:
    """people/m2, measured with a cone over the half disc in sight, walls and all."""
    weight = (1 - view.distance / model.sight) * (1 - 0.5 * view.opposed)
    heads = np.bincount(view.me, weight, count).astype(np.float32)
    return np.asarray(heads * (6 / (np.pi * model.sight**2)))


def share_in_sight(width: Floats | float) -> Floats:
    """Of the true density in a passage so many m wide: walls and one's own body hide the rest."""
    return np.asarray(0.9 / (1 + 0.75 / width))


def speed_on_stairs(density: Floats, width: Floats, model: Parameters) -> Floats:
    """Nobody closes up on a stair as they would in a corridor, so a full one stands still."""
    true = density / share_in_sight(width)
    moving = ramp(true, *model.stair_standstill[::-1])
    return np.asarray(model.speed_at(true * share_in_sight(CORRIDOR)) * moving)


def make_way(walkers: Walkers, view: View, course: Points) -> tuple[Points, Points] | None:
    """For those who stand in the way: m/s to step aside, and the way they will not be pushed."""
    if (rows := np.flatnonzero(view.standing & (view.distance < 0.8 + view.bulk))).size == 0:
        return None
    me, other, left = view.me[rows], view.other[rows], view.place.imag[rows]
    asked = ramp(walkers.urge[me], 0, 0.3) * ramp(np.abs(left), 0.6, 0.4) * np.copysign(1, left)
    aside = total(other, 1j * course[me] * asked, len(walkers))
    aside *= STEP_ASIDE / np.maximum(np.abs(aside), 1)
    return aside, unit(total(other, course[me], len(walkers)))


def choose_leaders(
    view: View, turn: Points, at_door: Floats, model: Parameters
) -> tuple[Ints, Floats]:
    """For each walker, who limits their speed most, and the m to add to the distance to them.

    `turn` is the unit rotation from the route to where they are heading. Someone with nobody
    ahead leads themselves, at an infinite distance.
    """
    place = view.place * np.conj(turn)[view.me]
    off_line = np.where(place.real > 0, np.abs(place.imag), view.distance)
    off_line /= (model.lane * (1 + model.door_courtesy * at_door))[view.me] + view.bulk
    slack = off_line**model.lane_edge - (model.standing_gap + LENGTHWISE * view.bulk)
    slack += model.anticipation * model.time_gap * np.maximum(view.speed, 0)
    gap = view.distance + slack

    least = np.full(len(turn), np.inf, np.float32)
    np.minimum.at(least, view.me, gap)
    best = np.flatnonzero(gap == least[view.me])
    leader, extra = np.arange(len(turn)), np.full(len(turn), np.inf, np.float32)
    leader[view.me[best]], extra[view.me[best]] = view.other[best], slack[best]
    return leader, extra


def grow_impatient(
    walkers: Walkers, view: View, route: Points, wish: Floats, allowed: Floats, model: Parameters
) -> None:
    """Raise the urge of those held up by anything but a queue, and let that of the others ebb."""
    crossed = (view.distance < 0.7 + LENGTHWISE * view.bulk) & view.apart
    obstructed = np.bincount(view.me[crossed], minlength=len(walkers)) > 0
    progress = dot(walkers.velocity, route)
    slow = progress < 0.3 * np.minimum(wish, 1)
    wedged = (progress < 0.1 * wish) & (allowed > 0.6 * wish)
    held_up = (wish > 0) & slow & (obstructed | wedged)
    rate = np.float32(model.reaction / model.patience)
    walkers.urge = np.clip(walkers.urge + rate * np.where(held_up, 1, -0.7), 0, 1, dtype=np.float32)
    walkers.wedged = np.clip(
        walkers.wedged + rate * np.where(wedged, 0.5, -1), 0, 1, dtype=np.float32
    )
