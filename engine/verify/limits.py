"""Checks the calibrations that impose limits on the flow, and a stair that is full."""

import numpy as np

from ..analysis.summary import summarise
from ..analysis.walks import Walks
from ..core.arrays import Floats
from ..formats.wkt import plan_parts
from ..scenario.building import Part
from ..scenario.shapes import box, sheet, stair
from ..simulation.observers.counter import steady_flow
from ..simulation.results import Result
from .cases import Bench, BenchCase, flight, rooms, storey, strangers, union, zone
from .doors import flow_of
from .experiments import door
from .verdicts import (
    IMO,
    IMPOSED,
    Check,
    Finding,
    Plot,
    Series,
    at_most,
    between,
    departures,
    holds,
    least,
    listing,
    mean_time,
    times_of,
)

SFPE = {"calibration": "sfpe", "strategy": "nearest"}
DESIGN = {"calibration": "design", "strategy": "nearest"}

# The tower's dog-leg stair, in metres.
RISERS = 9  # in each flight
RISER = 0.178
TREAD = 0.279
RUN = RISERS * TREAD
STOREY = 2 * RISERS * RISER
LANDING_DEPTH = 1.5
STAIR_WIDTH = 1.2
DOOR_WIDTH = 0.914

MOST_FLIGHT_DENSITY = 4  # people per m²
MERGE_SHARE = (0.45, 0.6)  # what a floor takes of a merge, after SFPE and Boyce et al. 2012

# People per metre and second under the design calibration. The upper limits are the IMO's.
DESIGN_DOOR_FLOW = (1.1, 1.33)
DESIGN_FLOW_DOWN = 1.1
DESIGN_FLOW_UP = 0.88
LEAST_DESIGN_FLOW_DOWN = 0.9

# The SFPE hand method for a door. They are stated here so that the check is independent.
SFPE_SPECIFIC_FLOW = 1.3  # people per metre and second
SFPE_BOUNDARY_LAYERS = 0.3  # m of the width that are not used

# The SFPE Handbook's worked example of an office building.
HANDBOOK_QUEUE_TIME = 1500  # s that its last door takes
HANDBOOK_OTHER_TIME = 24  # s

# The accepted errors in time, as shares.
HAND_ERROR = (-0.02, 0.05)
HANDBOOK_ERROR = 0.03


def tower(floors: int, people: int, width: float = STAIR_WIDTH, way_out: float = 0) -> BenchCase:
    """Build a tower with so many `people` on each upper floor, and one dog-leg stair.

    `width` is that of a flight. `way_out` is the width of a door at the bottom, if there is one.
    """
    across = 2 * width + 0.1
    length = max(people / 12, 6)
    well = (LANDING_DEPTH, 0, LANDING_DEPTH + RUN, across)
    parts = []
    crowds = []
    for level in range(floors + 1):
        z = level * STOREY
        gap = DOOR_WIDTH if level > 0 else way_out or across
        doorway = (-0.2, (across - gap) / 2, 0, (across + gap) / 2)
        plan = union((0, 0, LANDING_DEPTH, across), doorway, (-0.2 - length, -4, -0.2, across + 4))
        parts += storey(plan, z, well)
        if level > 0:
            crowds.append(strangers(-length, -4, -0.4, across + 4, z, count=people))
        if level < floors:
            parts += _dog_leg(z, width, across)
    parts += _stair_walls(floors, width, across)
    marker = zone(-0.2, 0, 0, across) if way_out else zone(-3, -4, -2, across + 4)
    name = f"tower-{floors}x{people}-{width:g}"
    return BenchCase(name, parts, [marker], crowds, settings={"fps": 4, "time_limit": 3000})


def _dog_leg(z: float, width: float, across: float) -> list[Part]:
    halfway = z + STOREY / 2
    near = LANDING_DEPTH
    far = near + RUN
    return [
        Part("Stair", stair((near, 0, z), (far, width, halfway), RISERS)),
        Part("Landing", sheet(far, 0, far + width, across, halfway)),
        Part("Stair", stair((far, width + 0.1, halfway), (near, across, z + STOREY), RISERS)),
    ]


def _stair_walls(floors: int, width: float, across: float) -> list[Part]:
    """Build the wall between the flights, and the three walls round them."""
    near = LANDING_DEPTH
    far = near + RUN
    spine = box((near, width, 0), (far, width + 0.1, floors * STOREY + 1))
    _, walls = plan_parts(union((near - 1, 0, far + width, across)))
    shaft = walls.triangles[walls.triangles[..., 0].max(axis=1) > near]
    shaft[..., 0] = shaft[..., 0].clip(near)
    shaft[..., 2] = shaft[..., 2].clip(0, 1) * (floors + 1) * STOREY
    return [Part("Spine", spine), Part("Shaft", shaft)]


def floor_shares(result: Result, floors: int = 3) -> Floats:
    """Return the share that each of a tower's lowest floors takes of its merge with the stair.

    It is counted for as long as both the floor and the stair above it have people.
    """
    floor_by_departure = result.plan.people.crowd[np.argsort(result.exit_times)]
    shares = []
    for floor in range(floors):
        is_from_floor = floor_by_departure[floor_by_departure >= floor] == floor
        here = np.flatnonzero(is_from_floor)
        above = np.flatnonzero(~is_from_floor)
        merging = slice(max(here[0], above[0]), min(here[-1], above[-1]))
        shares.append(is_from_floor[merging].mean())
    return np.array(shares)


def flight_densities(result: Result, width: float = STAIR_WIDTH) -> Floats:
    """Return the most people per m² in plan that each flight of a tower ever holds."""
    x, _, z = result.tracks.position.T
    on_flight = (x > LANDING_DEPTH) & (x < LANDING_DEPTH + RUN)
    number = (z[on_flight] / (STOREY / 2)).astype(np.int64)
    frame = result.tracks.frame[on_flight]
    heads = np.zeros((number.max() + 1, frame.max() + 1))
    np.add.at(heads, (number, frame), 1)
    return np.asarray(heads.max(axis=1) / (RUN * width))


def full_stair(bench: Bench) -> Finding:
    """Check the density on a tower's flights, and how its floors merge with the stair."""
    case = tower(5, 50) if bench.quick else tower(9, 60)
    results = bench.runs(case, bench.seeds(3, quick=3))
    density = np.max([flight_densities(result) for result in results], axis=0)
    shares = np.mean([floor_shares(result) for result in results], axis=0)
    flow = np.mean([steady_flow(result.exit_times) for result in results]) / STAIR_WIDTH
    series = Series("Evac", np.arange(len(density)) + 1, density)
    return Finding(
        f"At most {density.max():.1f} people per m² on a flight; the floors take "
        f"{listing(100 * shares, 0)}% of the three lowest merges; {flow:.2f} per metre and second",
        least(
            at_most(density, MOST_FLIGHT_DENSITY),
            between(shares, *MERGE_SHARE),
            holds(mean_time(results) > 0),
        ),
        Plot("Flight, from the bottom", "Most people per m²", [series]),
    )


def design_doors(bench: Bench) -> Finding:
    """Check the flow per metre of doors and passages under the design calibration."""
    widths = [0.7, 2.0] if bench.quick else [0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.6, 2.0, 2.4, 3.6, 7.0]
    series = []
    for length in (0.2, 4.0):
        flows = []
        for width in widths:
            neck = door(width, max(100, round(100 * width)), length)
            case = neck.case.varied("design", settings=DESIGN)
            flows.append(flow_of(bench, neck, case, bench.seeds(2)) / width)
        series.append(Series(f"{length:g} m long", widths, flows))
    all_flows = np.array([line.y for line in series])
    band = dict.fromkeys(widths, DESIGN_DOOR_FLOW)
    return Finding(
        f"{all_flows.min():.2f} to {all_flows.max():.2f} people per metre and second",
        between(all_flows, *DESIGN_DOOR_FLOW),
        Plot("Width (m)", "People per metre and second", series, band),
    )


def _design_stair_flow(bench: Bench, way: str, width: float) -> float:
    """Return the people per metre and second who go "Down" or "Up" a straight stair."""
    descends = way == "Down"
    start_level = 3.0 if descends else 0.0
    end_level = 0.0 if descends else 3.0
    steps = (15, 0, 10, width) if descends else (10, 0, 15, width)
    room = (-5, -4, 10, width + 4)
    parts = [
        *storey(union(room), start_level, steps),
        *storey(union((15, -4, 20, width + 4)), end_level, steps),
        flight(steps, 0, 3),
    ]
    crowd = strangers(*room, start_level, count=round(40 + 50 * width), speed=1.6)
    exits = [zone(19, -4, 20, width + 4, end_level)]
    case = BenchCase(f"stair-{way}-{width:g}", parts, exits, [crowd], settings=DESIGN)
    flows = []
    for result in bench.runs(case, bench.seeds(2)):
        _, times, _ = Walks.of(result.tracks).crossings(14, 14 + width * 1j)
        flows.append(steady_flow(times))
    return float(np.mean(flows) / width)


def design_stairs(bench: Bench) -> Finding:
    """Check that quick people keep to the limits on stairs under the design calibration."""
    widths = [1.2] if bench.quick else [0.9, 1.2, 2.0, 4.0, 7.0]
    down = [_design_stair_flow(bench, "Down", width) for width in widths]
    up = [_design_stair_flow(bench, "Up", width) for width in widths]
    series = [Series("Down", widths, down), Series("Up", widths, up)]
    return Finding(
        f"Down {listing(down, 2)}, up {listing(up, 2)} per metre and second at {listing(widths)} m",
        least(at_most(down, DESIGN_FLOW_DOWN), at_most(up, DESIGN_FLOW_UP)),
        Plot("Width (m)", "People per metre and second", series),
    )


def design_towers(bench: Bench) -> Finding:
    """Check that adults fill a dog-leg stair to near its limit under the design calibration."""
    widths = [1.2] if bench.quick else [1.0, 1.2, 1.5]
    flows = []
    for width in widths:
        case = tower(4, round(40 * width), width)
        results = bench.runs(case.varied("design", settings=case.settings | DESIGN), bench.seeds(3))
        flows.append(float(np.mean([steady_flow(run.exit_times) for run in results])) / width)
    return Finding(
        f"{listing(flows, 2)} per metre and second at {listing(widths)} m",
        between(flows, LEAST_DESIGN_FLOW_DOWN, DESIGN_FLOW_DOWN),
        Plot("Width (m)", "People per metre and second", [Series("Down", widths, flows)]),
    )


def sfpe_doors(bench: Bench) -> Finding:
    """Compare the time at a door under the sfpe calibration with the hand method's formula."""
    widths = [0.8, 2.0] if bench.quick else [0.8, 0.9, 1.0, 1.2, 1.5, 2.0]
    errors = []
    for width in widths:
        parts = rooms((0, 0, 12, 10), (12, 5 - width / 2, 12.2, 5 + width / 2), (12.2, 0, 16, 10))
        crowd = strangers(0, 0, 12, 10, count=round(100 * width))
        case = BenchCase(f"sfpe-{width:g}", parts, [zone(12, 4, 12.2, 6)], [crowd], settings=SFPE)
        by_hand = crowd["count"] / (SFPE_SPECIFIC_FLOW * (width - SFPE_BOUNDARY_LAYERS))
        errors.append(times_of(bench.runs(case, bench.seeds(3))) / by_hand - 1)
    return Finding(
        f"{np.min(errors):+.1%} to {np.max(errors):+.1%}",
        between(errors, *HAND_ERROR),
        Plot("Width (m)", "Against the formula", [Series("Evac", widths, np.mean(errors, axis=1))]),
    )


def sfpe_tower(bench: Bench) -> Finding:
    """Compare a tower's time under the sfpe calibration with the hand calculation's."""
    case = tower(3, 40) if bench.quick else tower(9, 60)
    results = bench.runs(case.varied("sfpe", settings=case.settings | SFPE), bench.seeds(2))
    by_hand = np.array([summarise(result).hydraulic_time for result in results], float)
    errors = times_of(results) / by_hand - 1
    return Finding(
        f"{mean_time(results):.0f} s, which is {errors.mean():+.1%} against the hand calculation",
        between(errors, *HAND_ERROR),
        departures({"SFPE calibration": results[0]}),
    )


def handbook_example(bench: Bench) -> Finding:
    """Compare with the time of the SFPE Handbook's office building.

    It runs one of the two stairs, with half of the 300 people on each of eight floors. The quick
    version has two floors, and so a quarter of the time that the last door takes.
    """
    case = tower(2 if bench.quick else 8, 150, width=1.118, way_out=DOOR_WIDTH)
    queue_time = HANDBOOK_QUEUE_TIME // 4 if bench.quick else HANDBOOK_QUEUE_TIME
    handbook = HANDBOOK_OTHER_TIME + queue_time
    results = bench.runs(case.varied("sfpe", settings=case.settings | SFPE), bench.seeds(1))
    return Finding(
        f"{mean_time(results):,.0f} s against {handbook:,} s; "
        f"our hand calculation gives {summarise(results[0]).hydraulic_time:,.0f} s",
        at_most(abs(mean_time(results) / handbook - 1), HANDBOOK_ERROR),
        departures({"SFPE calibration": results[0]}),
    )


_CLOSE = "From 2% faster to 5% slower than the hand calculation"
CHECKS = [
    Check(
        "stair-full",
        "Nine floors on one 1.2 m stair",
        "Flights hold under 4 people per m², and a floor takes 45 to 60% of a merge",
        full_stair,
        IMPOSED,
        "this project, after SFPE and Boyce et al. 2012",
    ),
    Check(
        "door-design",
        "Doors and passages under design",
        "1.1 to 1.33 people per metre and second at every width",
        design_doors,
        IMPOSED,
        IMO,
    ),
    Check(
        "stair-design",
        "Stairs under design, with quick people",
        "At most 1.1 per metre and second down, and 0.88 up",
        design_stairs,
        IMPOSED,
        IMO,
    ),
    Check(
        "tower-design",
        "Four floors of adults on a dog-leg stair under design",
        "0.9 to 1.1 per metre and second",
        design_towers,
        IMPOSED,
    ),
    Check("sfpe-door", "Doors of 0.8 to 2 m under sfpe", _CLOSE, sfpe_doors, IMPOSED),
    Check("sfpe-tower", "The nine floors under sfpe", _CLOSE, sfpe_tower, IMPOSED),
    Check(
        "sfpe-handbook",
        "The SFPE Handbook's office building",
        "Within 3% of its time",
        handbook_example,
        IMPOSED,
    ),
]
