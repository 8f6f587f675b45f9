"""Records where everybody is, at a frame rate of its own. A long record goes to disk."""

import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..building.surface.frame import Frame
from ..core.arrays import Floats, Ints, batches

IN_MEMORY = 64_000_000
"""Tracks of more bytes than this are kept in a temporary file."""

PART_ROWS = 3_000_000
"""`Tracks.parts` loads about so many rows at a time."""

ROW = np.dtype([("person", "i4"), ("cell", "i4"), ("plan", "c8"), ("z", "f4"), ("facing", "f4")])
"""This is how one person in one frame is stored, in the surface's own coordinates."""


@dataclass(frozen=True, eq=False)
class Frames:
    """Frames have a row per person and frame, in order of frame and then of person.

    Frame f is at f / fps seconds. `position` is (n, 3), the feet in scene coordinates, and `cell`
    the surface under them. `facing` is in radians from +X towards +Y, and does not wrap round.
    """

    frame: Ints
    person: Ints
    cell: Ints
    position: Floats
    facing: Floats


class Tracks:
    """Tracks hold all the `Frames` of a run.

    `frame`, `person`, `position` and `facing` load them all, and `parts` only a few at a time.
    """

    def __init__(self, fps: float, frame: Frame) -> None:
        self.fps = fps
        self._frame = frame
        self.sizes: list[int] = []
        """How many people each frame holds."""
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __getstate__(self) -> tuple[float, Frame, list[int], bytes]:
        self._file.seek(0)
        return self.fps, self._frame, self.sizes, self._file.read()

    def __setstate__(self, state: tuple[float, Frame, list[int], bytes]) -> None:
        fps, frame, sizes, rows = state
        Tracks.__init__(self, fps, frame)
        self.sizes = sizes
        self._file.write(rows)

    def add(self, rows: Floats) -> None:
        """Append the next frame, as an array of `ROW` in order of person."""
        self._file.write(rows.data.cast("B") if len(rows) else b"")
        self.sizes.append(len(rows))

    def __len__(self) -> int:
        return sum(self.sizes)

    def between(self, first: int, stop: int, people: slice | None = None) -> Frames:
        """Load the frames from `first` up to but not including `stop`, of all or some `people`."""
        sizes = self.sizes[first:stop]
        self._file.seek(sum(self.sizes[:first]) * ROW.itemsize)
        rows = np.frombuffer(self._file.read(sum(sizes) * ROW.itemsize), ROW)
        frame = np.repeat(np.arange(first, first + len(sizes), dtype=np.int32), sizes)
        if people:
            is_wanted = (rows["person"] >= people.start) & (rows["person"] < people.stop)
            rows = rows[is_wanted]
            frame = frame[is_wanted]
        position = self._frame.scene(rows["plan"], rows["z"])
        facing = rows["facing"].astype(np.float32) + float(np.angle(self._frame.turn))
        return Frames(frame, rows["person"].copy(), rows["cell"].copy(), position, facing)

    def parts(self, overlap: int = 0, people: slice | None = None) -> Iterator[tuple[int, Frames]]:
        """Yield the frames in batches, each with the number of its first frame.

        A batch also holds `overlap` frames from before that one.
        """
        for batch in batches(np.array(self.sizes), PART_ROWS):
            if sum(self.sizes[batch]):
                yield batch.start, self.between(max(batch.start - overlap, 0), batch.stop, people)

    @cached_property
    def _all(self) -> Frames:
        return self.between(0, len(self.sizes))

    @property
    def frame(self) -> Ints:
        """The frame of each row."""
        return self._all.frame

    @property
    def person(self) -> Ints:
        """The person of each row."""
        return self._all.person

    @property
    def position(self) -> Floats:
        """The (n, 3) position of each row's feet, in the scene's metres."""
        return self._all.position

    @property
    def facing(self) -> Floats:
        """The direction that each row faces, in radians."""
        return self._all.facing
