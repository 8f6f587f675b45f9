"""Those who are out walk on for a few steps. This is for the eye alone: no figure counts it."""

import numpy as np

from ..core.arrays import dot, to_plan, unit
from ..motion.tracks import Frames
from ..simulation.results import Result
from ..surface.walls import EDGE

WALK_ON, FADE = 2.6, 1.2
"""s for which someone is seen after getting out, and the last part of that, in which they fade."""

_DOORWAY = 0.8
"""m within which whatever ends the floor at an exit is the door itself."""


def last_rows(result: Result) -> Frames:
    """A row for each person, whose frame is -1 if they never came in."""
    count = result.people
    frame, cell = np.full(count, -1), np.zeros(count, np.int64)
    position, facing = np.zeros((count, 3)), np.zeros(count)
    for _, part in result.tracks.parts():
        who = part.person
        frame[who], cell[who], position[who], facing[who] = (
            part.frame,
            part.cell,
            part.position,
            part.facing,
        )
    return Frames(frame, np.arange(count), cell, position, facing)


def departures(result: Result, last: Frames) -> Frames:
    """The rows that follow the tracks, in order of their time since each person's `last`."""
    surface, links, fps = result.plan.surface, result.plan.routes.links, result.tracks.fps
    gathers = result.log.gathers if result.log else np.zeros(result.people, bool)
    who = np.flatnonzero((result.outcome.exit >= 0) & (last.frame >= 0) & ~gathers)
    local, cell = surface.frame.local(last.position[who]), last.cell[who].copy()
    place, height, link = to_plan(local), local[:, 2], result.outcome.exit_link[who]
    facing = np.exp(1j * last.facing[who]) * np.conj(surface.frame.turn)
    normal = np.array([*(one.chord.normal for one in links), 0])[link]
    outward = np.array([*(one.leads_out for one in links), False])[link]
    through = np.where(outward | (dot(normal, facing) > 0), normal, -normal)
    fan = np.exp(0.9j * (who * 0.618034 % 1 - 0.5))
    speed = 0.9 * result.plan.people.speed[who]
    airborne, walked = np.zeros(len(who), bool), np.zeros(len(who))
    turned, beats, rows = last.facing[who].astype(float), int(np.ceil(10 / fps)), []
    dt = 1 / (fps * beats)
    for number in range(1, int(np.ceil(WALK_ON * fps) + 1) * beats + 1):
        heading = np.where(link < 0, facing, through * np.where(walked > _DOORWAY, fan, 1))
        away, is_wall = surface.away[cell], surface.wall_kind[cell] != EDGE
        near = ~airborne & is_wall & (surface.clearance[cell] < 0.3)
        near &= (link < 0) | (walked > _DOORWAY)
        heading = heading - near * np.minimum(dot(heading, away), 0) * away
        stride = heading * speed * dt / (1 + ~airborne * np.abs(surface.slope[cell]))
        ahead = surface.follow(cell, place, place + stride)
        airborne |= (ahead < 0) & (~is_wall | ((link >= 0) & (walked <= _DOORWAY)))
        stride *= airborne | (ahead >= 0)
        place, walked = place + stride, walked + np.abs(stride)
        cell = np.where(airborne | (ahead < 0), cell, ahead)
        height = np.where(airborne, height, surface.foot_height(cell, place))
        wanted = np.angle(unit(stride) * surface.frame.turn * np.exp(-1j * turned))
        turned = turned + np.clip(wanted * (stride != 0), -3 * dt, 3 * dt)
        if number % beats == 0:
            frame = last.frame[who] + number // beats
            rows.append((frame, who, cell, surface.to_scene(place, height), turned))
    return Frames(*map(np.concatenate, zip(*rows, strict=True)))
