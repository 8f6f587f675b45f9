"""Taking the frames of the tracks from the steps, which have a rate of their own."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import partial
from math import floor

import numpy as np

from ...behaviour.journeys import Journeys
from ...core.arrays import Floats, Ints, pick, rows_of
from ...core.threads import each
from ...world import State, World
from ...world.tracks import ROW, Tracks
from ...world.world import Pose

_LEEWAY = 1e-9
"""A frame that is so many seconds after the end of a step still belongs to it."""


class Recorder:
    """Keeps the `tracks` of each run. Its `journeys` know where those off the floor are."""

    def __init__(self, world: World, journeys: Mapping[int, Journeys]) -> None:
        self._fps = world.scenario.settings.fps
        self._journeys = journeys
        self._first_person = [world.persons_of(run).start for run in range(world.runs)]
        self._frames = 0
        self.tracks = [Tracks(self._fps, world.surface.frame) for _ in range(world.runs)]

    def see(self, world: World) -> None:
        """Record the frames that fall into the last beat."""
        stride = world.stride
        frames = range(self._frames, floor((stride.times[-1] + _LEEWAY) * self._fps) + 1)
        times = [frame / self._fps for frame in frames]
        if not times:
            return
        rows_at = partial(_rows_at, world, world.in_going_runs(world.agents.on_floor))
        for time, rows in zip(times, each(rows_at, times, len(stride.person)), strict=True):
            self._add(world, rows, time)

    def _add(self, world: World, rows: Floats, time: float) -> None:
        edges = [0, *rows["person"].searchsorted(self._first_person[1:]).tolist(), len(rows)]
        for run in rows_of(world.busy & world.clock.going).tolist():
            frame = rows[edges[run] : edges[run + 1]]
            frame["person"] -= self._first_person[run]
            if run in self._journeys:
                frame = _by_person(self._journeys[run].with_the_carried(frame, time))
            self.tracks[run].add(frame)
        self._frames += 1


def _rows_at(world: World, person: Ints, time: float) -> Floats:
    """The rows of some people at a time in the last beat.

    A track ends at the exit, unless its person goes on to gather or still has their helper.
    """
    agents = world.agents
    pose = _pose_at(world, time)
    is_shown = pose.state < State.OUT
    is_shown |= agents.gathers | (agents.helper >= 0)
    shown = person[pick(is_shown, person)]
    rows = np.empty(len(shown), ROW)
    rows["person"] = shown
    columns = {"cell": pose.cell, "plan": pose.position, "z": pose.height, "facing": pose.facing}
    for name, column in columns.items():
        rows[name] = pick(column, shown)
    return rows


def _pose_at(world: World, time: float) -> Pose:
    """How all agents stood at a time in the last beat. Those who slept in it have not moved."""
    agents = world.agents
    stride = world.stride
    now = Pose(agents.position, agents.height, agents.facing, agents.cell, agents.state)
    if not stride.poses:
        return now
    step = bisect_left(stride.times, time - _LEEWAY, 1, len(stride.times) - 1) - 1
    start, end = stride.times[step : step + 2]
    moving = _between(stride.poses[step], stride.poses[step + 1], (time - start) / (end - start))
    then = Pose(*(column.copy() for column in now))
    for column, of_the_moving in zip(then, moving, strict=True):
        column[stride.person] = of_the_moving
    return then


def _between(before: Pose, after: Pose, share: float) -> Pose:
    if share > 1 - 1e-6:
        return after
    return Pose(
        position=before.position + share * (after.position - before.position),
        height=before.height + share * (after.height - before.height),
        facing=before.facing + share * (after.facing - before.facing),
        cell=after.cell,
        state=after.state,
    )


def _by_person(rows: Floats) -> Floats:
    return pick(rows, rows["person"].argsort(kind="stable"))
