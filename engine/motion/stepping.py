"""The two beats of the model: people decide every `reaction`, and move every `time_step`."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Plan, dot, ramp, unit
from ..routes import Routes
from ..surface import Surface
from ..surface.floors import STAY
from ..surface.sizes import CELL
from . import forces, pace, steering
from .model import Model
from .neighbours import pairs_in_sight
from .walkers import Walkers

TURN_RATE = 3.5
"""rad/s at most that a body turns."""

JOSTLE_SPEED = 0.5
"""m/s at most that someone who is standing gets pushed aside."""


@dataclass(frozen=True, eq=False)
class Intent:
    """What each walker does until the next look around.

    They turn from their route by the unit rotation `turn`, and aim for a speed from `least` to
    `most` that the gap to their `leader`, plus `slack`, allows. `pull` is their party's attraction.
    """

    turn: Plan
    least: Floats
    most: Floats
    top_speed: Floats
    leader: Ints
    slack: Floats
    pull: Plan
    spin: Floats
    contacts: forces.Contacts


def decide(
    walkers: Walkers,
    surface: Surface,
    routes: Routes,
    time: float,
    consistency: float,
    model: Model,
) -> Intent:
    walking = (walkers.starts_at < time + model.reaction) & ~walkers.trapped
    pairs = pairs_in_sight(walkers, surface, model.sight)
    route = route_heading(walkers, routes)
    remaining = remaining_distance(walkers, surface, routes, route)
    storey = surface.storey[walkers.cell]

    free = pace.own_speed(walkers, surface)
    level = pace.keep_with_group(walkers, walking, storey, remaining, consistency, model)
    level = pace.keep_with_party(walkers, level, walking, storey, remaining, pairs)
    wish = free * (level / walkers.level_speed) * walking

    view = steering.look_ahead(walkers, pairs, route, remaining, walking)
    angle = steering.sidestep(view, wish, model)
    turn = (np.cos(angle) + 1j * np.sin(angle)).astype(np.complex64)
    heading = _along_walls(walkers, surface, route * turn, route)
    turn = np.where(walking, heading * np.conj(route), 1)
    leader, slack = steering.choose_leaders(view, turn, model)
    most = np.minimum(wish, steering.speed_in_crowd(view, routes.at_door[walkers.cell], model))
    allowed = np.minimum(most, _following_speed(walkers, leader, slack, model))
    steering.grow_impatient(walkers, view, route, wish, allowed, model)

    # The limit comes down gradually, or people would stop short at the head of a stair.
    top_speed = np.where(walking, model.hurry * free, np.float32(JOSTLE_SPEED))

    return Intent(
        turn=turn,
        least=walkers.urge * model.push * walking,
        most=most,
        top_speed=np.maximum(top_speed, np.abs(walkers.velocity) - 0.15),
        leader=leader,
        slack=slack,
        pull=forces.stay_with_companions(walkers, pairs, walking, model),
        spin=_spin(walkers, route, walking, model),
        contacts=forces.contacts_among(walkers, pairs, walking, model),
    )


def step(
    walkers: Walkers, intent: Intent, surface: Surface, routes: Routes, time: float, model: Model
) -> None:
    dt, beyond = model.time_step, walkers.beyond
    walkers.heading = route_heading(walkers, routes) * intent.turn
    speed = np.minimum(intent.most, _following_speed(walkers, intent.leader, intent.slack, model))
    speed = np.maximum(speed, intent.least) * (walkers.starts_at <= time + dt / 2)

    away = surface.away.take(walkers.cell) * ~beyond
    to_wall = surface.wall_distance(walkers.cell, walkers.position)
    force = forces.keep_apart(walkers, intent.contacts, model) + intent.pull
    force += forces.keep_off_walls(walkers.heading, away * (speed > 0), to_wall, model)
    # The driving force, (desired - actual velocity) / relaxation, is taken implicitly.
    drive = dt / model.relaxation
    velocity = (walkers.velocity + dt * force + (drive * speed) * walkers.heading) * (
        1 / (1 + drive)
    )
    velocity *= np.minimum(intent.top_speed / np.maximum(np.abs(velocity), 1e-6), 1)
    room = np.maximum(to_wall - model.wall_limit, 0)
    velocity -= away * np.minimum(dot(velocity, away) + room * (1 / dt), 0)

    walkers.velocity = velocity
    walkers.facing = walkers.facing + intent.spin * dt
    _advance(walkers, surface, velocity * dt, beyond)


def route_heading(walkers: Walkers, routes: Routes) -> Plan:
    heading = routes.heading(walkers.exit, walkers.cell)
    heading = np.where(heading == 0, walkers.heading, heading)
    return np.where(walkers.onward != 0, walkers.onward, heading)


def remaining_distance(walkers: Walkers, surface: Surface, routes: Routes, route: Plan) -> Floats:
    """m to the threshold, finer than a cell, and negative beyond it."""
    within_cell = dot(walkers.position - surface.centre[walkers.cell], route)
    return np.asarray(routes.remaining(walkers.exit, walkers.cell) - within_cell)


def _following_speed(walkers: Walkers, leader: Ints, slack: Floats, model: Model) -> Floats:
    gap = np.abs(walkers.position.take(leader) - walkers.position) + slack
    return np.asarray(np.maximum(gap, 0) * (1 / model.time_gap))


def _along_walls(walkers: Walkers, surface: Surface, heading: Plan, route: Plan) -> Plan:
    """Nobody sidesteps into a wall: close to one, they turn back towards their route."""
    away = surface.away[walkers.cell]
    closeness = ramp(surface.wall_distance(walkers.cell, walkers.position), 0.45, 0.2)
    blocked = closeness * ((dot(heading - route, away) < 0) & ~walkers.beyond)
    return unit(heading + blocked * (route - heading))


def _spin(walkers: Walkers, route: Plan, walking: Mask, model: Model) -> Floats:
    """rad/s towards the way they walk, or towards their route when they hardly move."""
    change = np.angle(walkers.velocity + 0.3 * route) - walkers.facing
    change -= 2 * np.pi * np.rint(change / (2 * np.pi))
    return np.asarray(np.clip(change * (0.7 / model.reaction), -TURN_RATE, TURN_RATE) * walking)


def _advance(walkers: Walkers, surface: Surface, stride: Plan, beyond: Mask) -> None:
    """Move from cell to linked cell, so that nobody can cross a wall or leave the floor."""
    links = surface.links.ravel()
    parts = int(np.abs(stride).max() / CELL) + 1
    for _ in range(parts):
        centre = surface.centre.take(walkers.cell)
        position = walkers.position + stride * (1 / parts)
        offset = (position - centre).view(np.float32).reshape(-1, 2)
        move = np.clip(np.rint(offset * (1 / CELL)), -1, 1)
        cell = links.take(walkers.cell * 9 + (3 * move[:, 0] + move[:, 1] + STAY).astype(np.int64))
        cell = np.where(beyond, walkers.cell, cell)
        if (blocked := np.flatnonzero(cell < 0)).size:
            # Slide along whichever axis is open.
            first = walkers.cell[blocked] * 9 + STAY
            dx, dy = move[blocked].astype(np.int64).T
            dx = np.where(links[first + 3 * dx] >= 0, dx, 0)
            dy = np.where(links[first + 3 * dx + dy] >= 0, dy, 0)
            cell[blocked] = links[first + 3 * dx + dy]
            stopped = move[blocked] != np.column_stack([dx, dy])
            before = walkers.position[blocked].view(np.float32).reshape(-1, 2)
            after = position[blocked].view(np.float32).reshape(-1, 2)
            stopped &= (after - before) * move[blocked] > 0
            position[blocked] = np.where(stopped, before, after).view(np.complex64)[:, 0]
            walkers.velocity[blocked] *= 0.7
        walkers.position, walkers.cell = position, cell
    walkers.height = np.where(beyond, walkers.height, surface.foot_height(cell, position))
