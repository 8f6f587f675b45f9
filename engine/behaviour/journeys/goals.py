"""Some people move to another compartment and stay there, and some stay where they are."""

import numpy as np

from ...building.rooms.links import OUTSIDE
from ...core.arrays import Floats, Ints, Mask
from ...core.notices import Notice
from ...network.aims import Goal
from ...network.mobility import Mobility
from ...scenario.profiles import BED, BED_LENGTH
from ...world import Task
from .berths import Berths, facing_at_rest
from .log import IN_GOAL
from .places import ARRIVED, GIVING_UP, PlaceFloor
from .tasks import Tasks

FLOOR_ON_FOOT = 0.56
"""Someone on foot is assumed to take up so many m² of a compartment."""

FLOOR_ON_WHEELS = 2.8
"""A bed or a wheelchair is assumed to take up so many m²."""

TURNING = 1.5
"""A bed that is left is turned into its berth at so many radians a second."""


class Goals:
    """This leads people to their crowds' compartments, for as long as those have room.

    Those on foot make for a room, and spread out in it. A bed or a chair has a berth kept for it.
    """

    def __init__(self, tasks: Tasks) -> None:
        self.tasks = tasks
        scenario = tasks.scenario
        rooms = tasks.routes.layout.rooms
        crowd = tasks.people.crowd
        goals = [scenario.goals_of(entry) for entry in scenario.crowds]
        self._is_goal = np.array([[room.compartment in names for room in rooms] for names in goals])
        """Whether the room of a column is in a goal of the crowd of a row."""
        self.stays = np.array([entry.stays for entry in scenario.crowds])[crowd]
        self.moves = self._is_goal.any(axis=1)[crowd]
        """Who has a compartment as their goal."""
        self.turned_away = np.zeros(len(crowd), bool)
        """Who found it full or could not reach it, and so makes for an exit."""
        self.entered_at = np.full(len(crowd), np.nan)
        """When each came into their goal with nothing else left to do, or NaN."""
        self._areas = np.array([room.area for room in rooms])
        self._room_of = np.full(len(crowd), OUTSIDE)
        """The room in which space is kept for each person."""
        self._spot_of = np.full(len(crowd), -1)
        self._floors: dict[int, PlaceFloor] = {}
        self._berths: dict[tuple[int, Mobility], Berths] = {}
        is_bed = tasks.people.profile == BED
        self._length = np.where(is_bed, BED_LENGTH, tasks.people.size)
        self._rest_facing = np.zeros(len(crowd), complex)
        """How each is to stand in their berth, or 0."""
        beds = np.flatnonzero(is_bed)
        tasks.agents.facing[beds] = np.angle(facing_at_rest(tasks.surface, tasks.agents.cell[beds]))

    def is_there(self, who: Ints) -> Mask:
        """Say whether each stands in their goal."""
        tasks = self.tasks
        room = tasks.routes.layout.room[tasks.agents.cell[who]]
        return np.asarray(self._is_goal[tasks.people.crowd[who], room])

    def settle_those_in_place(self, who: Ints) -> Ints:
        """Leave those who stay, or who stand in their goal, where they are. Return the others."""
        is_done = self.stays[who] | self.is_there(who) & (self._room_of[who] == OUTSIDE)
        self._settle(who[is_done])
        return np.asarray(who[~is_done])

    def _settle(self, who: Ints) -> None:
        tasks = self.tasks
        room = tasks.routes.layout.room[tasks.agents.cell[who]]
        self._room_of[who] = room
        self.entered_at[who] = np.fmin(self.entered_at[who], tasks.time)
        tasks.halt(who, Task.SETTLED)
        for number in np.unique(room[self.moves[who]]).tolist():
            name = tasks.routes.layout.rooms[number].compartment
            tasks.note(who[self.moves[who] & (room == number)], IN_GOAL, name)

    def send(self, who: Ints) -> Ints:
        """Send on those whose goal has room and can be reached, and return all the others."""
        tasks = self.tasks
        self.release(who)
        movers = who[self.moves[who]]
        on_wheels = tasks.people.wheels[movers]
        for person in movers[on_wheels].tolist():
            self._send_to_a_spot(person)
        self._send_to_rooms(movers[~on_wheels])
        is_sent = self._room_of[who] != OUTSIDE
        self.turned_away[who] = self.moves[who] & ~is_sent
        return np.asarray(who[~is_sent])

    def release(self, who: Ints) -> None:
        """Give up the space that was kept for these people."""
        self._room_of[who] = OUTSIDE
        self._spot_of[who] = -1
        for floor in self._floors.values():
            floor.vacate(who)

    def can_take(self, person: int) -> bool:
        """Say whether someone has a goal that they can be brought to."""
        if not self.moves[person]:
            return False
        return self._best_spot(person) is not None if self.tasks.people.wheels[person] else True

    def _free_floor(self) -> Floats:
        """Return the m² that are left in each room."""
        taken = np.where(self.tasks.people.wheels, FLOOR_ON_WHEELS, FLOOR_ON_FOOT)
        return np.asarray(self._areas - np.bincount(self._room_of, taken, len(self._areas)))

    def _floor(self, room: int) -> PlaceFloor:
        if room not in self._floors:
            layout = self.tasks.routes.layout
            cells = np.flatnonzero((layout.room == room) & self.tasks.surface.roomy)
            self._floors[room] = PlaceFloor(layout.rooms[room].name, cells, self.tasks)
        return self._floors[room]

    def _send_to_rooms(self, who: Ints) -> None:
        """Send each to their nearest compartment, whose rooms fill up evenly."""
        tasks = self.tasks
        wanted = self._is_goal[tasks.people.crowd[who]].T
        rooms = np.flatnonzero(wanted.any(axis=1))
        if len(rooms) == 0:
            return
        goals = [self._floor(room).goal for room in rooms.tolist()]
        route, distance = tasks.distances_to_each(goals, who)
        distance[~wanted[rooms] | self._is_endangered(rooms)[:, None]] = np.inf
        compartment = np.array([tasks.routes.layout.rooms[room].compartment for room in rooms])
        free = self._free_floor()[rooms]
        chosen = np.full(len(who), -1)
        for column in np.argsort(distance.min(axis=0), kind="stable").tolist():
            to_go = np.where(free >= FLOOR_ON_FOOT, distance[:, column], np.inf)
            if np.isfinite(to_go).any():
                is_option = np.isfinite(to_go) & (compartment == compartment[to_go.argmin()])
                chosen[column] = np.argmax(is_option * free / self._areas[rooms])
                free[chosen[column]] -= FLOOR_ON_FOOT
        sent = np.flatnonzero(chosen >= 0)
        self._room_of[who[sent]] = rooms[chosen[sent]]
        tasks.send(who[sent], Task.RELOCATING, route[chosen[sent], sent])

    def _is_endangered(self, rooms: Ints) -> Mask:
        danger = self.tasks.routes.terrain.danger
        return np.array([danger[self._floor(room).goal.cells].any() for room in rooms.tolist()])

    def _berths_in(self, room: int, person: int) -> Berths:
        tasks = self.tasks
        mobility = tasks.mobilities[tasks.own_mobility[person]]
        if (room, mobility) not in self._berths:
            is_free = (tasks.routes.layout.room == room) & tasks.floor(mobility).surface.roomy
            doors = [link.chord.middle for link in tasks.routes.links if room in link.rooms]
            size = self._length[person], tasks.people.size[person]
            berths = Berths.among(tasks.surface, np.flatnonzero(is_free), np.array(doors), *size)
            self._berths[room, mobility] = berths
        return self._berths[room, mobility]

    def _best_spot(self, person: int) -> tuple[int, int] | None:
        """Find the route and the cell of the best free berth in the nearest room that has one.

        Rooms in which people stay come later, and last those that others have to pass through.
        """
        tasks = self.tasks
        rooms = np.flatnonzero(self._is_goal[tasks.people.crowd[person]])
        offers = []
        for room in rooms[self._free_floor()[rooms] >= FLOOR_ON_WHEELS].tolist():
            berths = self._berths_in(room, person)
            is_free = berths.are_clear_of(self._berths_taken(room))
            spot = berths.cell[is_free & (tasks.routes.terrain.danger[berths.cell] == 0)][:1]
            if len(spot) == 0:
                continue
            route, distance = tasks.distances(Goal.at(spot), np.array([person]))
            is_in_use = bool(self.stays[self._room_of == room].any())
            if distance[0] < np.inf:
                offers.append((self._is_passage(room), is_in_use, distance[0], route[0], spot[0]))
        if not offers:
            return None
        *_, best_route, best_spot = min(offers)
        return int(best_route), int(best_spot)

    def _is_passage(self, room: int) -> bool:
        links = self.tasks.routes.links
        return sum(room in link.rooms and not link.leads_out for link in links) > 1

    def _berths_taken(self, room: int) -> Berths:
        """Return where beds and chairs stand in a room, or are to stand."""
        tasks = self.tasks
        there = np.flatnonzero((self._room_of == room) & tasks.people.wheels)
        cells = np.where(self._spot_of[there] >= 0, self._spot_of[there], tasks.agents.cell[there])
        return Berths.at(tasks.surface, cells, self._length[there], tasks.people.size[there])

    def turn_into_berths(self, seconds: float) -> None:
        """Turn the beds and chairs that have been left until they stand as their berths do."""
        tasks = self.tasks
        left = np.flatnonzero((self._rest_facing != 0) & (tasks.task == Task.SETTLED))
        turn = np.angle(self._rest_facing[left] * np.exp(-1j * tasks.agents.facing[left]))
        # Either end may be at the wall.
        turn = (turn + np.pi / 2) % np.pi - np.pi / 2
        tasks.agents.facing[left] += np.clip(turn, -TURNING * seconds, TURNING * seconds)

    def _send_to_a_spot(self, person: int) -> None:
        best = self._best_spot(person)
        if best:
            route, self._spot_of[person] = best
            self._room_of[person] = self.tasks.routes.layout.room[self._spot_of[person]]
            self.tasks.send(np.array([person]), Task.RELOCATING, route)

    def advance(self) -> Ints:
        """Settle those who have reached their place, or can get no further in their goal."""
        tasks = self.tasks
        going = tasks.having(Task.RELOCATING)
        going = going[tasks.is_up(going)]
        if len(going) == 0:
            return going
        is_there = self.is_there(going)
        self.entered_at[going] = np.where(
            is_there, np.fmin(self.entered_at[going], tasks.time), np.nan
        )
        has_spot = self._spot_of[going] >= 0
        has_arrived = has_spot & (tasks.remaining(going) < ARRIVED)
        for room in np.unique(self._room_of[going[~has_spot]]).tolist():
            rows = np.flatnonzero(~has_spot & (self._room_of[going] == room))
            has_arrived[rows] = self._floor(room).settle(going[rows])
        # Whoever stopped in a doorway would shut it for the others.
        is_at_a_door = tasks.routes.near_door[tasks.agents.cell[going]] >= 0
        patience = np.where(is_at_a_door, 10, 2) * GIVING_UP
        has_arrived |= tasks.stalled[going] > patience
        arrived = going[has_arrived & is_there]
        tasks.agents.onward[arrived] = 0
        parked = arrived[self._spot_of[arrived] >= 0]
        self._rest_facing[parked] = facing_at_rest(tasks.surface, self._spot_of[parked])
        self._spot_of[arrived] = -1
        self._settle(arrived)
        return np.asarray(arrived)

    def warnings(self) -> list[Notice]:
        """Name each crowd of which some could not go to their goal."""
        tasks = self.tasks
        counts = np.bincount(tasks.people.crowd[self.turned_away], minlength=len(self._is_goal))
        return [
            Notice(
                f"{count:,} of crowd '{crowd.name}' found their goal full or out of reach, and "
                "had to make for an exit.",
                "goal-not-reached",
                crowd.name,
            )
            for crowd, count in zip(tasks.scenario.crowds, counts.tolist(), strict=True)
            if count
        ]
