"""The social forces, as accelerations in m/s2 with an entry per walker."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints, Mask, Points, dot, ramp, unit
from .neighbours import Pairs
from .parameters import Parameters
from .walkers import Walkers

RECOIL = 0.3
"""m/s at most with which a body that is pressed in too far is moved out again."""

LEANING = 0.6
"""The share of their bulk that two who are wedged or opposed do without."""


@dataclass(frozen=True, eq=False)
class Contacts:
    """Pairs who may come into each other's personal space before they next look around.

    `body` is the distance at which they touch, `bulk` included. `ends` is `a` then `b`, and the
    last two columns follow it: how much each minds the other's nearness, and yields to a touch.
    """

    a: Ints
    b: Ints
    body: Floats
    bulk: Floats | None
    ends: Ints
    minds: Floats
    yields: Floats


def contacts_among(
    walkers: Walkers,
    pairs: Pairs,
    apart: Mask,
    walking: Mask,
    remaining: Floats,
    packed: Floats,
    model: Parameters,
) -> Contacts:
    """Pairs who are `apart`, in different streams, squeeze past each other; others if wedged."""
    drift = (walkers.velocity[pairs.b] - walkers.velocity[pairs.a]) * model.reaction
    nearest = np.minimum(pairs.distance, np.abs(pairs.offset + drift))
    bulk = walkers.bulk[pairs.a] + walkers.bulk[pairs.b] if walkers.bulk.any() else None
    close = np.flatnonzero(
        (nearest if bulk is None else nearest - bulk) < model.personal_space + 0.05
    )
    a, b, towards = pairs.a[close], pairs.b[close], unit(pairs.offset[close])

    squeeze = np.maximum(walkers.urge[a], walkers.urge[b]) * apart[close]
    squeeze = np.maximum(squeeze, ramp(np.maximum(walkers.wedged[a], walkers.wedged[b]), 0.4, 1))
    body = model.body + (model.squeezed_body - model.body) * ramp(squeeze, 0, 0.6)
    if bulk is not None:
        # A wheelchair is no disc: in a squeeze people lean over it and edge along its side.
        bulk = bulk[close] * (1 - LEANING * ramp(squeeze, 0.3, 1))
        body += bulk

    ends = np.append(a, b)
    in_front = (1 + dot(walkers.heading[ends], np.append(towards, -towards))) / 2
    minds = (model.from_behind + (1 - model.from_behind) * in_front) * walking[ends]
    minds *= (1 - ramp(np.tile(squeeze, 2), 0, 0.6)) * (1 - model.door_closeness * packed[ends])
    # In a deadlock the stream that is nearer its exit stands firm, and the other is walked back.
    rank = np.where(walking, -remaining, -1e6)
    firmness = np.sign(rank[a] - rank[b]).astype(np.float32) * ramp(squeeze, 0.7, 1) * 0.7
    yields = np.append(1 - firmness, 1 + firmness).clip(max=1)
    return Contacts(a, b, body, bulk, ends, minds, yields)


def keep_apart(walkers: Walkers, contacts: Contacts, model: Parameters) -> Points:
    """Repulsion within personal space, and the push of bodies that touch."""
    a, b = contacts.a, contacts.b
    offset = walkers.position[a] - walkers.position[b]
    distance = np.abs(offset)
    if not distance.all():
        # Two people on one point part in a direction of their own.
        same = distance == 0
        offset[same] = 1e-4 * np.exp(
            2j * np.pi * (walkers.precedence[a] + walkers.precedence[b])[same]
        )
        distance[same] = 1e-4
    away = offset * (1 / distance)

    apart = distance if contacts.bulk is None else distance - contacts.bulk
    repulsion = model.repulsion * np.square(ramp(apart, model.personal_space, model.body))
    overlap = np.maximum(contacts.body - distance, 0)
    parting = dot(walkers.velocity[a] - walkers.velocity[b], away)
    touch = model.stiffness * overlap - model.damping * parting * np.minimum(overlap * 50, 1)
    strength = contacts.minds.reshape(2, -1) * repulsion
    strength += contacts.yields.reshape(2, -1) * np.maximum(touch, 0)
    strength[1] *= -1
    return total(contacts.ends, (strength * away).ravel(), len(walkers))


def without_collisions(
    walkers: Walkers,
    velocity: Points,
    contacts: Contacts,
    off_wall: Points,
    to_wall: Floats,
    braced: Points | None,
    model: Parameters,
) -> Points:
    """`velocity`, less whatever would press a body into a wall or another by more than it gives.

    Nobody moves in the direction that they are `braced` against.
    """
    per_step = 1 / model.time_step
    towards_wall = np.maximum((to_wall - model.wall_limit) * per_step, -RECOIL)

    def stopped_at_walls(velocity: Points) -> Points:
        if braced is not None:
            velocity = velocity - braced * np.maximum(dot(velocity, braced), 0)
        return np.asarray(
            velocity - off_wall * np.minimum(dot(velocity, off_wall) + towards_wall, 0)
        )

    velocity = stopped_at_walls(velocity)
    stepped = walkers.position + velocity * model.time_step
    limit = contacts.body - model.give
    depth = limit - np.abs(stepped[contacts.a] - stepped[contacts.b])
    if not (depth > 0).any():
        return velocity
    near = np.flatnonzero(depth > -0.02)
    a, b = contacts.a[near], contacts.b[near]
    offset = walkers.position[a] - walkers.position[b]
    away, ends = unit(offset), np.append(a, b)
    allowed = np.maximum((np.abs(offset) - limit[near]) * per_step, -RECOIL)
    for _ in range(4):
        excess = np.maximum(dot(velocity[b] - velocity[a], away) - allowed, 0) * away * 0.6
        velocity = stopped_at_walls(
            velocity + total(ends, np.append(excess, -excess), len(walkers))
        )
    return velocity


def keep_off_walls(heading: Points, away: Points, distance: Floats, model: Parameters) -> Points:
    """Repulsion from the nearest wall. It never holds anyone back, so no doorway repels."""
    force = away * (model.wall_stiffness * np.maximum(model.wall_space - distance, 0))
    return np.asarray(force - heading * np.minimum(dot(force, heading), 0))


def stay_with_companions(
    walkers: Walkers, pairs: Pairs, walking: Mask, model: Parameters
) -> Points:
    """Attraction within a party. It acts sideways; `pace` keeps them level along the route."""
    party = np.where(walking & (walkers.party >= 0), walkers.party, -1 - np.arange(len(walkers)))
    mates = np.flatnonzero(party[pairs.a] == party[pairs.b])
    mates = mates[walkers.way[pairs.a[mates]] == walkers.way[pairs.b[mates]]]
    stretch = np.maximum(pairs.distance[mates] - model.party_spacing, 0)
    pull = unit(pairs.offset[mates]) * (model.party_pull * stretch)
    pull = total(np.append(pairs.a[mates], pairs.b[mates]), np.append(pull, -pull), len(walkers))
    pull /= np.maximum(np.abs(pull) / model.party_pull, 1)
    return np.asarray(pull - walkers.heading * dot(pull, walkers.heading))


def total(walker: Ints, force: Points, count: int) -> Points:
    sums = np.empty(count, np.complex64)
    sums.real = np.bincount(walker, force.real, count)
    sums.imag = np.bincount(walker, force.imag, count)
    return sums
