"""The walkable surface, and the questions that later stages ask of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import (
    Floats,
    Ints,
    Mask,
    Points,
    components,
    dot,
    expand_ranges,
    holds,
    mean_per_label,
    pick,
    rows_of,
    unit,
)
from ...scenario.areas import REACH_BELOW, Prism, Rectangle
from .floors import EAST, NORTH, STAY, ends_of
from .frame import Frame
from .raster import ROW, column_at, key, touched
from .sizes import CELL, ROOM_HEIGHT, STAIR_GRADE, STEP, TILE
from .tiles import WITHIN, Tiles, same_floor

SIDLING_ROOM = 0.2
"""Someone who sidles seems to have this much room on each side, so no wall pushes, in m."""

_LEAST_HELD = 1.0
"""A box must reach this far above an upper floor to hold that too, in m."""

_AROUND = 0.5
"""A marker's floors are looked for this far round it, since it may lie within a wall, in m."""

_MANY_WALKS = 1000
"""From so many walks on, it is quicker to follow those on large cells apart from the others."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Square cells of floor, any number above one another, sorted by column and height.

    Positions are local, in `frame`. Arrays have one entry per cell.

    - A cell in one of the `tiles` is `large`. It is on open floor, far from anything marked, so
      all its links exist. It slopes only on a roof that has no way out.
    - `height` is the floor at the cell's centre; `ground` is the same with stairs smoothed into
      ramps, and `slope` is its gradient.
    - `links` is (cells + 1, 9): the neighbour at 3 dx + dy + 4, or -1. Row -1 leads nowhere.
    - `clearance`, `away`, `wall_kind` and `wall_top` describe the nearest wall or edge.
      `by_furniture` says that it belongs to an object of one of IFC's classes for furniture.
    - Routes run over roomy cells. `anchor` is the nearest roomy cell, often the cell itself.
    - Cells with the same `patch` are joined by routes. A `block` is about a metre square.
    - `gap` is the width where people must sidle, and infinite elsewhere.
    - `headroom` is infinite under the sky. `in_solid` is true for a patch inside a solid.
    - `furnished` is the m2 of floor under and behind furniture beside the cell.
    - `sill` is the height of anything in the cell that is stepped over, if it is above a kerb's.
    - `storey` indexes `levels`, the heights of the storeys.
    - `tops` are the sorted keys of the level faces that nobody stands on, such as seats.
    - `buried` are the pieces of terrain that were cut out of the building, as `piece_keys`.
    """

    frame: Frame
    column: Ints
    tiles: Tiles
    large: Mask
    centre: Points
    height: Floats
    ground: Floats
    slope: Points
    links: Ints
    clearance: Floats
    away: Points
    wall_kind: Ints
    wall_top: Floats
    by_furniture: Mask
    gap: Floats
    roomy: Mask
    anchor: Ints
    patch: Ints
    block: Ints
    headroom: Floats
    in_solid: Mask
    furnished: Floats
    sill: Floats
    tops: Ints
    buried: Ints
    storey: Ints
    levels: Floats

    def __len__(self) -> int:
        return len(self.column)

    @property
    def storey_heights(self) -> Floats:
        """The heights of the storeys in the scene, in m."""
        return np.asarray(self.levels + self.frame.origin[2])

    @cached_property
    def keys(self) -> Ints:
        """The sorted keys by which cells are found from a column and a height."""
        return key(self.column, self.height)

    @cached_property
    def is_level(self) -> bool:
        """Whether the surface has no stair or ramp at all."""
        return not self.slope.any()

    def turning_room(self, cell: Ints | slice) -> Floats:
        """Find the m on each side that people gain by turning their shoulders in a narrow gap."""
        return np.asarray(np.maximum(SIDLING_ROOM - self.gap[cell] / 2, 0))

    @cached_property
    def underfoot(self) -> Floats:
        """What every step needs to know of a cell, in one record, so in one read of memory."""
        columns = {"centre": "c8", "away": "c8", "slope": "c8", "clearance": "f4", "ground": "f4"}
        records = np.empty(len(self), list(columns.items()))
        for name in columns:
            records[name] = getattr(self, name)
        # A cell's centre may lie just beyond an edge. Away from that would be away from the floor.
        rim = rows_of(~self.roomy)
        inwards = unit(self.centre[self.anchor[rim]] - self.centre[rim])
        records["away"][rim] = np.where(dot(self.away[rim], inwards) < 0, inwards, self.away[rim])
        records["clearance"] += self.turning_room(slice(None))
        return records

    @cached_property
    def block_areas(self) -> Floats:
        """The area of each block, in m²."""
        return np.asarray(self.count(self.block) * CELL**2)

    def sides(self, cells: Ints) -> Floats:
        """Return the length of each cell's side, in m."""
        return pick(self._sides, cells)

    @cached_property
    def _sides(self) -> Floats:
        return np.where(self.large, np.float32(TILE * CELL), np.float32(CELL))

    def squares(self, cells: Ints | Mask | slice = slice(None)) -> Ints:
        """Count the small cells that each of the `cells` stands for."""
        return np.asarray(self.large[cells] * (TILE**2 - 1) + 1)

    def count(self, label: Ints, cells: Ints | Mask | slice = slice(None), least: int = 0) -> Ints:
        """Count the small cells that have each label, for at `least` so many labels.

        `label` has one entry for each of the `cells`.
        """
        counts = np.bincount(label, minlength=least)
        if len(self.tiles):
            counts += (TILE**2 - 1) * np.bincount(label[self.large[cells]], minlength=len(counts))
        return counts

    def mean(
        self, label: Ints, values: Floats, cells: Ints | slice = slice(None), least: int = 0
    ) -> Floats:
        """Average the values of each label by area. Both have one entry for each of the `cells`."""
        weights = self.squares(cells) if len(self.tiles) else None
        return mean_per_label(label, values, least, weights)

    def small_columns(self, cells: Ints) -> tuple[Ints, Ints]:
        """List (row, column) for all the small cells that the `cells` are or stand for."""
        row, within = expand_ranges(np.zeros(len(cells), np.int64), self.squares(cells))
        return row, self.column[cells][row] + WITHIN[within] * self.large[cells][row]

    @cached_property
    def open_sides(self) -> Ints:
        """On how many of its four sides each cell's floor ends."""
        return ends_of(self.links)

    def floor_area(self, cells: Ints) -> float:
        """Add up the `areas` of some cells, in m²."""
        return float(self.areas(cells).sum(dtype=np.float64))

    def areas(self, cells: Ints) -> Floats:
        """Measure each cell in m², with the strips between the outermost cells and their walls."""
        open_sides = self.open_sides[cells].astype(np.int64)
        strips = open_sides * np.clip(self.clearance[cells] - CELL / 2, -CELL / 2, CELL)
        return np.where(self.large[cells], (TILE * CELL) ** 2, (CELL + strips) * CELL)

    def to_scene(self, position: Points, height: Floats) -> Floats:
        """Convert local positions and heights to (n, 3) scene points in double precision."""
        return self.frame.scene(position, height)

    def local_points(self, cells: Ints) -> Floats:
        """Return the centres of some cells as (n, 3) local points."""
        centre = self.centre[cells]
        return np.column_stack([centre.real, centre.imag, self.height[cells]])

    def foot_height(self, cell: Ints, position: Points) -> Floats:
        """Find the height of the smoothed floor at a position in each cell."""
        return np.asarray(self.ground[cell] + dot(self.slope[cell], position - self.centre[cell]))

    def wall_distance(self, cell: Ints, position: Points) -> Floats:
        """Find the m to the nearest wall or edge from a position in each cell."""
        return np.asarray(self.clearance[cell] + dot(self.away[cell], position - self.centre[cell]))

    def wall_foot(self, cell: Ints) -> Points:
        """Find the point of a wall or edge that is nearest to each cell's centre."""
        return np.asarray(self.centre[cell] - self.away[cell] * self.clearance[cell])

    def in_columns(self, column: Ints) -> tuple[Ints, Ints]:
        """List (query, cell) for every cell over the given columns."""
        column = self.tiles.holder(column)
        first = np.searchsorted(self.column, column)
        return expand_ranges(first, np.searchsorted(self.column, column, side="right"))

    def cells_at(self, position: Points) -> tuple[Ints, Ints]:
        """List (query, cell) for every cell at the given plan positions, on any storey."""
        return self.in_columns(column_at(position))

    def cells_in_rectangle(self, rectangle: Rectangle) -> Ints:
        """List the cells at any height whose centre lies in a local rectangle."""
        along = complex(abs(rectangle.along.real), abs(rectangle.along.imag))
        reach = (along * rectangle.length + 1j * along.conjugate() * rectangle.depth) / 2
        corners = rectangle.centre + np.array([-1, 1]) * (reach + CELL * (1 + 1j))
        (x0, x1), (y0, y1) = np.divmod(column_at(corners), ROW)
        strips = np.arange(x0, x1 + 1) * ROW
        first = np.searchsorted(self.column, strips + y0)
        stop = np.searchsorted(self.column, strips + y1 + 1)
        _, cells = expand_ranges(first, stop)
        return np.asarray(cells[rectangle.contains(self.centre[cells])])

    def cells_in(self, prism: Prism, least_depth: float = 0) -> Ints:
        """List the cells whose centre lies in a scene's prism, widened to `least_depth` if thin."""
        return self.cells_in_local(self.as_meant(prism), least_depth)

    def as_meant(self, prism: Prism) -> Prism:
        """Convert a marker's prism to a local one, without a floor that it only reaches up to.

        A box as high as a storey holds that storey, and not the floor that is its ceiling.
        """
        local = self.frame.local_prism(prism)
        if not local.is_volume or local.top < local.bottom + ROOM_HEIGHT - REACH_BELOW:
            return local
        cells = self.cells_in_rectangle(local.rectangle().grown(_AROUND))
        cells = cells[local.spans(self.height[cells]) & (np.abs(self.slope[cells]) < STAIR_GRADE)]
        height = self.height[cells]
        is_storey = np.abs(height - self.levels[self.storey[cells]]) < STEP
        over_another = np.diff(self.column[cells], prepend=-1) == 0
        is_ceiling = (is_storey | over_another) & (height > local.top - _LEAST_HELD + 1e-3)
        is_ceiling &= height >= height.min(initial=np.inf) + ROOM_HEIGHT
        if not is_ceiling.any():
            return local
        return replace(local, top=float(height[is_ceiling].min()) - STEP)

    def cells_in_local(self, local: Prism, least_depth: float = 0) -> Ints:
        """List the cells whose centre lies in a local prism, widened to `least_depth` if thin."""
        rectangle = local.rectangle()
        thin = rectangle.depth < least_depth
        if thin:
            rectangle = replace(
                rectangle, length=max(rectangle.length, least_depth), depth=least_depth
            )
        cells = self.cells_in_rectangle(rectangle)
        cells = cells[local.spans(self.height[cells])]
        if thin or len(cells) == 0 or local.is_rectangle():
            return np.asarray(cells)
        columns = self.column[cells]
        covered = [column for _, column in touched(local.footprint, 1e-6, columns)]
        return np.asarray(cells[holds(np.sort(np.concatenate([columns[:0], *covered])), columns)])

    def pieces(self, cells: Ints, *, diagonally: bool = False) -> Ints:
        """Label the sorted `cells`, alike where they hang together."""
        moves = np.arange(STAY + 1, 9) if diagonally else np.array([EAST, NORTH])
        beside = self.links.take(cells, axis=0).take(moves, axis=1)
        row = np.minimum(np.searchsorted(cells, beside), len(cells) - 1)
        here, side = np.nonzero(cells[row] == beside)
        return components(len(cells), here, row[here, side])

    def free_run(self, cell: Ints, direction: Points, reach: float) -> tuple[Floats, Ints]:
        """Find how many m a straight walk from each cell gets, up to `reach`, and its last cell."""
        last = cell.copy()
        run = np.zeros(len(cell))
        going = np.arange(len(cell))
        links = self.links.ravel()
        longest = np.maximum(np.abs(direction.real), np.abs(direction.imag))
        stride = direction / np.maximum(longest, 1e-9)
        for number in range(1, int(reach / CELL) + 1):
            x, y = (
                np.rint(number * axis[going]) - np.rint((number - 1) * axis[going])
                for axis in (stride.real, stride.imag)
            )
            ahead = links.take(last[going] * 9 + (3 * x + y + STAY).astype(np.int64))
            on_large = rows_of(self.large[last[going]]) if len(self.tiles) else going[:0]
            if len(on_large):
                walks = going[on_large]
                place = self.centre[cell[walks]] + number * CELL * stride[walks]
                ahead[on_large] = self.step(last[walks], place)
            going = going[ahead >= 0]
            last[going] = ahead[ahead >= 0]
            run[going] = number * CELL
            if len(going) == 0:
                break
        return np.minimum(run * np.abs(stride), reach), last

    def follow(self, cell: Ints, start: Points, end: Points) -> Ints:
        """Find the cell reached by walking straight from `start` in `cell` to `end`, or -1."""
        if len(cell) == 0:
            return cell
        if len(self.tiles) == 0:
            return np.asarray(self._trail(cell, start, end, 1 / CELL)[-1])
        if len(cell) < _MANY_WALKS:
            return self._follow_over_tiles(cell, start, end)
        is_large = pick(self.large, cell)
        reached = np.empty(len(cell), np.int32)
        for rows in filter(len, (rows_of(is_large), rows_of(~is_large))):
            walks = (pick(column, rows) for column in (cell, start, end))
            reached[rows] = self._follow_over_tiles(*walks)
        return reached

    def _follow_over_tiles(self, cell: Ints, start: Points, end: Points) -> Ints:
        # A walk that keeps to cells of one size can be taken in strides of that size.
        trail = self._trail(cell, start, end, 1 / self.sides(cell))
        large = self._is_large
        mixed = rows_of((pick(large, trail) != pick(large, cell)).any(axis=0))
        reached = trail[-1]
        if len(mixed):
            reached[mixed] = self._across_the_open(cell[mixed], start[mixed], end[mixed])
            unsure = mixed[reached[mixed] < 0]
            if len(unsure):
                reached[unsure] = self._walk(cell[unsure], start[unsure], end[unsure])
        return np.asarray(reached)

    def step(self, cell: Ints, position: Points) -> Ints:
        """Find the cell under each position, at most a small cell beyond `cell`, or -1."""
        offset = (position - pick(self.centre, cell)) / self.sides(cell)
        x, y = (np.rint(axis).clip(-1.0, 1.0) for axis in (offset.real, offset.imag))
        linked = pick(self.links.ravel(), cell * 9 + (3 * x + y + STAY).astype(np.intp))
        return self.entered(cell, linked, position)

    def entered(self, cell: Ints, linked: Ints, position: Points) -> Ints:
        """Correct `linked` in place for steps from a large cell to small ones, and return it.

        A large cell has one link to a whole side. The cell entered is that under the `position`.
        """
        rows = rows_of(pick(self._is_large, cell) > pick(self._is_large, linked))
        rows = rows[linked[rows] >= 0]
        if len(rows):
            left = cell[rows]
            column = self.tiles.holder(column_at(position[rows]))
            under = same_floor(self.keys, column, self.height[left], self.slope[left])
            linked[rows] = np.where(under >= 0, under, linked[rows])
        return linked

    @cached_property
    def _is_large(self) -> Mask:
        """The same as `large`, with a last entry for the cell -1."""
        return np.append(self.large, False)

    def _across_the_open(self, cell: Ints, start: Points, end: Points) -> Ints:
        """Find the cell under each `end` where no wall can lie on the way to it, and else -1."""
        column = self.tiles.holder(column_at(end))
        under = same_floor(self.keys, column, self.height[cell], self.slope[cell])
        free_at_start = self.clearance[cell] - np.abs(start - self.centre[cell])
        free_at_end = self.clearance[under] - np.abs(end - self.centre[under])
        return np.where(free_at_start + free_at_end > np.abs(end - start) + 2 * CELL, under, -1)

    def _walk(self, cell: Ints, start: Points, end: Points) -> Ints:
        span = end - start
        strides = np.floor(np.maximum(np.abs(span.real), np.abs(span.imag)) * (1.01 / CELL)) + 1
        for number in range(1, int(strides.max()) + 1):
            going = rows_of((strides >= number) & (cell >= 0))
            place = start[going] + span[going] * (number / strides[going])
            cell[going] = self.step(cell[going], place)
        return cell

    def _trail(self, cell: Ints, start: Points, end: Points, scale: Floats | float) -> Ints:
        """List the (strides, n) cells on straight walks over cells that are 1 / `scale` m wide.

        Every step of a run comes here, so the arithmetic is done in place.
        """
        span = (end - start) * scale
        start = (start - pick(self.centre, cell)) * scale
        strides = np.floor(np.maximum(np.abs(span.real), np.abs(span.imag)) * 1.01) + 1
        # One row for each stride. Whoever needs fewer than the others then stays.
        done = np.minimum(np.arange(1, strides.max() + 1, dtype=np.float32)[:, None], strides)
        x = done * (span.real / strides)
        y = done * (span.imag / strides)
        x += start.real.copy()
        y += start.imag.copy()
        x = np.rint(x, out=x)
        y = np.rint(y, out=y)
        # A link's number is 3 dx + dy + STAY, so the change in 3 x + y gives each stride's link.
        first = 3 * np.sign(x[0]) + np.sign(y[0])
        x *= 3
        x += y
        moves = y
        np.subtract(x[1:], x[:-1], out=moves[1:])
        moves[0] = first
        moves += STAY
        links = self.links.ravel()
        trail = np.empty(moves.shape, np.int32)
        for move, reached in zip(moves.astype(np.intp), trail, strict=True):
            move += cell * 9
            cell = links.take(move, out=reached, mode="wrap")
        return trail
