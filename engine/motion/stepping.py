"""The quick beat of the model: every `time_step`, the forces act and people move."""

import numpy as np

from ..core.arrays import Mask, Points, dot
from ..routes import Routes
from ..surface import Surface
from ..surface.floors import STAY
from ..surface.sizes import CELL
from . import forces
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
) -> None:
    dt, beyond = model.time_step, walkers.beyond
    walkers.heading = route_heading(walkers, routes) * intent.turn
    speed = np.minimum(intent.most, following_speed(walkers, intent.leader, intent.slack, model))
    speed = np.maximum(speed, intent.least) * (walkers.starts_at <= time + dt / 2)

    away = walkers.underfoot["away"] * ~beyond
    to_wall = walkers.wall_distance()
    force = forces.keep_apart(walkers, intent.contacts, model) + intent.pull
    force += forces.keep_off_walls(walkers.heading, away * (speed > 0), to_wall, model)
    # The driving force, (desired - actual velocity) / relaxation, is taken implicitly.
    drive = dt / model.relaxation
    velocity = walkers.velocity + dt * force + (drive * speed) * walkers.heading
    aside, braced = intent.make_way or (None, None)
    if aside is not None:
        velocity += drive * aside
    velocity *= 1 / (1 + drive)
    velocity *= np.minimum(intent.top_speed / np.maximum(np.abs(velocity), 1e-6), 1)
    velocity = forces.without_collisions(
        walkers, velocity, intent.contacts, away, to_wall, braced, model
    )

    walkers.velocity = velocity
    walkers.facing = walkers.facing + intent.spin * dt
    _advance(walkers, surface, velocity * dt, beyond)


def _advance(walkers: Walkers, surface: Surface, stride: Points, beyond: Mask) -> None:
    """Move from cell to linked cell, so that nobody can cross a wall or leave the floor."""
    links = surface.links.ravel()
    parts = int(np.abs(stride).max() / CELL) + 1
    for _ in range(parts):
        position = walkers.position + stride * (1 / parts)
        offset = (position - walkers.underfoot["centre"]).view(np.float32).reshape(-1, 2)
        move = np.sign(np.rint(offset * (1 / CELL)))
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
        walkers.underfoot = surface.underfoot.take(cell)
    if not surface.is_level:
        height = walkers.underfoot["ground"] + dot(walkers.underfoot["slope"], walkers.in_cell())
        walkers.height = np.where(beyond, walkers.height, height)
