"""Recording where everybody is, at a frame rate of its own."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Plan
from ..surface import Surface
from .walkers import Walkers


@dataclass(frozen=True, eq=False)
class Tracks:
    """One row per person and frame, in order of frame. Frame f is at f / fps seconds.

    `position` is (n, 3), the feet in scene coordinates. `facing` is rad from +X towards +Y, and
    runs on without wrapping round.
    """

    fps: float
    frame: Ints
    person: Ints
    position: Floats
    facing: Floats


Pose = tuple[Plan, Floats, Floats]


def pose_of(walkers: Walkers) -> Pose:
    return walkers.position, walkers.height, walkers.facing


class Recorder:
    def __init__(self, fps: float) -> None:
        self.fps = fps
        self.frames: list[tuple[Ints, Plan, Floats, Floats]] = []

    def record(
        self, walkers: Walkers, before: Pose, start: float, end: float, inside: Mask
    ) -> None:
        """Add the frames that fall in the step from `start` to `end`, for those `inside`."""
        while (time := len(self.frames) / self.fps) <= end + 1e-9:
            share = (time - start) / (end - start)
            position, height, facing = (
                (old + share * (new - old))[inside]
                for old, new in zip(before, pose_of(walkers), strict=True)
            )
            self.frames.append((walkers.person[inside].astype(np.int32), position, height, facing))

    def skip_to(self, time: float) -> None:
        """Add empty frames for a while in which nobody is there."""
        empty = np.empty(0, np.float32)
        nobody = (np.empty(0, np.int32), empty.astype(np.complex64), empty, empty)
        self.frames += [nobody] * (int(np.ceil(time * self.fps - 1e-6)) - len(self.frames))

    def tracks(self, surface: Surface) -> Tracks:
        person, position, height, facing = map(np.concatenate, zip(*self.frames, strict=True))
        sizes = [len(frame[0]) for frame in self.frames]
        frame = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return Tracks(self.fps, frame, person, surface.to_scene(position, height), facing)
