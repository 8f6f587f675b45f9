"""The quick beat of the model: every `time_step`, the forces act and people move."""

import numpy as np

from ..core.arrays import Ints, Mask, Points, dot
from ..routes import Routes
from ..surface import Surface
from ..surface.floors import STAY
from ..surface.sizes import CELL
from . import forces
from .barriers import Barriers
from .deciding import Intent, following_speed, route_heading
from .parameters import Parameters
from .walkers import Walkers


def step(
    walkers: Walkers,
    intent: Intent,
    surface: Surface,
    routes: Routes,
    time: float,
    model: Parameters,
    barriers: Barriers,
) -> None:
    dt, beyond = model.time_step, walkers.beyond
    walkers.heading = route_heading(walkers, routes) * intent.turn
    speed = np.minimum(intent.most, following_speed(walkers, intent.leader, intent.slack, model))
    speed = np.maximum(speed, intent.least) * (walkers.starts_at <= time + dt / 2)

    away = walkers.underfoot["away"] * ~beyond
    to_wall = walkers.wall_distance()
    force = forces.keep_apart(walkers, intent.contacts, model) + intent.pull
    force += forces.keep_off_walls(
        walkers.heading, away * (speed > 0), to_wall - walkers.bulk, model
    )
    # The driving force, (desired - actual velocity) / relaxation, is taken implicitly.
    drive = dt / model.relaxation
    velocity = walkers.velocity + dt * force + (drive * speed) * walkers.heading
    aside, braced = intent.make_way or (None, None)
    if aside is not None:
        velocity += drive * aside
    velocity *= 1 / (1 + drive)
    velocity *= np.minimum(intent.top_speed / np.maximum(np.abs(velocity), 1e-6), 1)
    if (riders := intent.riders) is not None:
        along = walkers.heading[riders]
        velocity[riders] += along * (intent.most[riders] - dot(velocity[riders], along))
    velocity = forces.without_collisions(
        walkers, velocity, intent.contacts, away, to_wall, braced, model
    )

    if intent.fallen is not None:
        velocity[intent.fallen] = 0
    walkers.velocity = velocity
    walkers.facing = walkers.facing + intent.spin * dt
    _advance(walkers, surface, velocity * dt, beyond, barriers, time + dt)


def _advance(
    walkers: Walkers,
    surface: Surface,
    stride: Points,
    beyond: Mask,
    barriers: Barriers,
    time: float,
) -> None:
    """Move from cell to linked cell, so that nobody can cross a wall or leave the floor."""
    links = surface.links.ravel()

    def onto(rows: Ints | slice, move: Ints) -> Ints:
        return barriers.unless_banned(walkers, rows, links.take(walkers.cell[rows] * 9 + move))

    parts = int(np.abs(stride).max() / CELL) + 1
    for _ in range(parts):
        position = walkers.position + stride * (1 / parts)
        offset = (position - walkers.underfoot["centre"]).view(np.float32).reshape(-1, 2)
        move = np.sign(np.rint(offset * (1 / CELL)))
        cell = onto(slice(None), (3 * move[:, 0] + move[:, 1] + STAY).astype(np.int64))
        cell = np.where(beyond, walkers.cell, cell)
        if (blocked := np.flatnonzero(cell < 0)).size:
            # Slide along whichever axis is open.
            dx, dy = move[blocked].astype(np.int64).T
            dx = np.where(onto(blocked, STAY + 3 * dx) >= 0, dx, 0)
            dy = np.where(onto(blocked, STAY + 3 * dx + dy) >= 0, dy, 0)
            cell[blocked] = onto(blocked, STAY + 3 * dx + dy)
            stopped = move[blocked] != np.column_stack([dx, dy])
            before = walkers.position[blocked].view(np.float32).reshape(-1, 2)
            after = position[blocked].view(np.float32).reshape(-1, 2)
            stopped &= (after - before) * move[blocked] > 0
            position[blocked] = np.where(stopped, before, after).view(np.complex64)[:, 0]
            walkers.velocity[blocked] *= 0.7
        if barriers.doors and len(held := barriers.held_back(walkers, cell, time)):
            position[held], cell[held] = walkers.position[held], walkers.cell[held]
            walkers.velocity[held] = 0
        walkers.position, walkers.cell = position, cell
        walkers.underfoot = surface.underfoot.take(cell)
    if not surface.is_level:
        height = walkers.underfoot["ground"] + dot(walkers.underfoot["slope"], walkers.in_cell())
        walkers.height = np.where(beyond, walkers.height, height)
