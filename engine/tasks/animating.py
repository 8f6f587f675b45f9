"""Turns the result of a run into the plain data from which the add-on bakes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from ..analysis.crowding import Crowding
from ..analysis.figures import analyse
from ..analysis.plain import Plain, to_plain
from ..analysis.queues import QueueGatherer
from ..analysis.strides import strides_of
from ..analysis.summary import summarise
from ..core.arrays import Floats, Ints
from ..display.animation import Keys, Samples, first_frames, keys_of, samples_of
from ..display.cars import Car, cars_of
from ..display.colours import DOSES
from ..display.departures import WALK_ON, departures, last_rows
from ..display.figure import CHILD, CHILD_STATURE, IN_BED, OUTFITS, SEATED
from ..display.fittings import Fitting, fittings_of
from ..display.haze import haze_of
from ..display.landmarks import Landmarks, landmarks_of
from ..display.method import method_layers, telling_level, walking_time
from ..display.overlays import Layer, layers_of
from ..display.sitting import seats_taken
from ..display.vantages import vantages_of
from ..population.luck import key_of, keyed_draws
from ..scenario.profiles import BED, PROFILES
from ..simulation.results import Result

MOST_KEYFRAMED = 2000
"""The largest crowd that is baked as keyframed objects unless the user asks otherwise."""

# People's heights on screen, as shares of the figure's. They play no part in the simulation.
_STATURE_SD = 0.05
_STATURE_RANGE = (0.88, 1.1)


@dataclass(frozen=True, eq=False)
class Animation:
    """All that the add-on needs to bake a run. Each array has an entry for each person."""

    group: Ints
    party: Ints
    exit: Ints
    dose: Ints
    """An index into `DOSES`, by the greater of gas and heat at the end."""
    knowledge: Ints
    """How they came to know their exit, as an index into `LEARNT_BY`, or -1."""
    stature: Floats
    """Their height, as a share of the figure's."""
    build: Ints
    """Which figure shows them, and in which `outfit`."""
    outfit: Ints
    profile: Ints
    crowd: Ints
    key: list[str]
    """What names them after an edit, and in a pin."""
    seats: Floats
    """The (n, 3) x, y and facing in which they sit until they set off, or NaN."""
    start: Floats
    """The (n, 3) places at which they start."""
    appears: Floats
    """When they are first seen, in seconds. Like the next two, it is NaN for never."""
    leaves: Floats
    """When they are out."""
    gone: Floats
    """When they are no longer seen."""
    duration: float
    motion: Keys | Samples
    """Keys for a bake of objects, or samples for a bake of instances."""
    cars: list[Car]
    fittings: list[Fitting]
    shots: Plain
    """The `vantages_of` the run, with the method's "walk" in seconds and its "level"."""
    layers: dict[str, Layer]
    landmarks: Landmarks
    summary: Plain
    """What `summary.json` holds."""
    report: str
    """The HTML page, or empty if it has not been drawn."""


@dataclass(frozen=True)
class Early:
    """These are given the parts of a run's answer as each is ready, ahead of its report."""

    outcome: Callable[[Plain], object]
    """It gets the summary, as soon as the motion has ended."""
    animation: Callable[[Animation], object]


NOTHING_EARLY = Early(outcome=lambda _: None, animation=lambda _: None)


def animate(result: Result, kind: str = "auto", early: Early = NOTHING_EARLY) -> Animation:
    """Prepare a run for baking, with its report.

    `kind` is "objects", "instances", or "auto" to choose by the size of the crowd.
    """
    summary = to_plain(summarise(result))
    early.outcome(summary)
    animation = animation_of(result, kind, summary)
    early.animation(animation)
    # This is imported late, since matplotlib is slow to load.
    from ..report.run import report_of

    return replace(animation, report=report_of(result, analyse(result)))


def animation_of(result: Result, kind: str, summary: Plain | None = None) -> Animation:
    """Prepare a run for baking. Its `summary` is made here unless it is given."""
    crowding, queues = _crowding_of(result)
    plan = result.plan
    fps = result.tracks.fps
    first = first_frames(result.tracks, result.people)
    last = last_rows(result)
    stature, build = _bodies(result)
    seats = seats_taken(plan, stature)
    cars = cars_of(result)
    onward = departures(result, last)
    motion: Keys | Samples
    if kind == "objects" or (kind == "auto" and result.people <= MOST_KEYFRAMED):
        motion = keys_of(result, onward, stature, seats)
    else:
        motion = samples_of(result, onward, stature, first, last.frame)
    last_gone = result.last_exit_time + WALK_ON if result.last_exit_time else 0
    duration = max(last.frame.max() / fps, last_gone)
    stays_in_sight = result.log.gathers if result.log else False
    is_visited = np.isfinite(crowding.last_occupied)[plan.surface.block]
    return Animation(
        group=plan.groups.group,
        party=plan.people.party,
        exit=result.outcome.exit,
        dose=_dose_levels(result),
        knowledge=result.outcome.learnt_by,
        stature=stature,
        build=build,
        outfit=(keyed_draws(plan.people.luck, "outfit") * OUTFITS).astype(int),
        profile=plan.people.profile,
        crowd=plan.people.crowd,
        key=list(map(key_of, plan.people.luck.tolist())),
        seats=seats,
        start=plan.people.position,
        appears=first / fps,
        leaves=result.exit_times,
        gone=np.where(stays_in_sight, np.nan, result.exit_times + WALK_ON),
        duration=duration,
        motion=motion,
        cars=cars,
        fittings=fittings_of(result, cars, duration),
        shots=vantages_of(result, crowding, queues)
        | {"walk": walking_time(result), "level": telling_level(plan)},
        layers=layers_of(result, crowding) | haze_of(plan, duration) | method_layers(result),
        landmarks=landmarks_of(result, is_visited),
        summary=summary or to_plain(summarise(result)),
        report="",
    )


def _crowding_of(result: Result) -> tuple[Crowding, QueueGatherer]:
    """Measure densities and queues. The rest of the analysis is for the report."""
    crowding = Crowding(result)
    queues = QueueGatherer(result)
    for strides in strides_of(result.tracks):
        crowding.add(strides)
        queues.add(strides)
    return crowding, queues


def _bodies(result: Result) -> tuple[Floats, Ints]:
    """Draw each person's stature and build."""
    people = result.plan.people
    is_child = people.profile == list(PROFILES).index("child")
    stature = (1 + _STATURE_SD * ndtri(keyed_draws(people.luck, "stature"))).clip(*_STATURE_RANGE)
    stature[is_child] *= CHILD_STATURE
    stature[people.wheels] = 1
    adult_build = (keyed_draws(people.luck, "build") * CHILD).astype(int)
    kinds = [people.profile == BED, people.wheels, is_child]
    return stature, np.select(kinds, [IN_BED, SEATED, CHILD], adult_build)


def _dose_levels(result: Result) -> Ints:
    doses = result.doses
    dose = np.maximum(doses.gas, doses.heat) if doses else np.zeros(result.people)
    return np.searchsorted(list(DOSES), dose + 1e-6, side="right") - 1
