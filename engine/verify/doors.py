"""Flow through doors, against experiments and against the standards' cap."""

import numpy as np

from ..analysis.walks import Walks
from .cases import Bench, Case
from .experiments import Bottleneck, bottlenecks, door
from .verdicts import Check, Finding, Plot, Series, listing


def flow_of(
    bench: Bench, neck: Bottleneck, case: Case | None = None, seeds: range | None = None
) -> float:
    """The mean people a second over the seeds; NaN if anyone got stuck."""
    flows = [
        neck.flow(Walks.of(result.tracks)) if result.evacuation_time else np.nan
        for result in bench.runs(case or neck.case, seeds)
    ]
    return float(np.mean(flows))


def measured_flows(bench: Bench) -> Finding:
    necks = bottlenecks()
    flows = np.array([flow_of(bench, neck, seeds=bench.seeds(10, 4)) for neck in necks])
    widths, measured = np.array([(neck.width, neck.measured) for neck in necks]).T
    errors = flows / measured - 1
    mean, worst = np.abs(errors).mean(), np.abs(errors).max()
    each = "; ".join(
        f"{w:g} m {flow:.2f}/s ({error:+.0%})"
        for w, flow, error in zip(widths, flows, errors, strict=True)
    )
    series = [
        Series("Evac", widths, flows, "points"),
        Series("Measured", widths, measured, "points"),
    ]
    return Finding(
        f"Mean error {mean:.1%}, worst {worst:.1%}. {each}",
        mean <= 0.06 and worst <= 0.15,
        Plot("Width (m)", "People a second", series),
    )


def flow_by_width(bench: Bench) -> Finding:
    widths = np.arange(0.8, 1.11, 0.1) if bench.quick else np.arange(0.6, 2.01, 0.05)
    flows = np.array([flow_of(bench, door(width), seeds=bench.seeds(8, 2)) for width in widths])
    steps, span = flows[1:] / flows[:-1] - 1, 2 if bench.quick else 4
    least_gain = (flows[span:] / flows[:-span] - 1).min()
    return Finding(
        f"Least change from one width to the next {steps.min():+.1%}, over 20 cm {least_gain:+.1%}",
        steps.min() >= -0.03 and least_gain >= 0.05,
        Plot("Door width (m)", "People a second", [Series("Evac", widths, flows)]),
    )


def flow_by_crowd_size(bench: Bench) -> Finding:
    sizes, series, changes = [60, 600] if bench.quick else [60, 150, 600], [], []
    for width in (1.2,) if bench.quick else (0.8, 1.2, 2.0):
        seeds = [bench.seeds(5, 3 if size == 60 else 1) for size in sizes]
        flows = [
            flow_of(bench, door(width, size), seeds=some)
            for size, some in zip(sizes, seeds, strict=True)
        ]
        series.append(Series(f"{width:g} m", sizes, flows))
        changes.append(flows[-1] / flows[0] - 1)
    return Finding(
        f"From 60 to 600 people the flow changes by {listing(np.multiply(changes, 100))}%",
        bool((np.abs(changes) < 0.1).all()),
        Plot("People waiting", "People a second", series),
    )


def design_flows(bench: Bench) -> Finding:
    widths = [0.7, 2.0] if bench.quick else [0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.6, 2.0, 2.4, 3.6]
    series = []
    for length in (0.2, 4.0):
        necks = [door(width, max(100, round(100 * width)), length) for width in widths]
        flows = [
            flow_of(bench, neck, neck.case.varied("design", settings={"calibration": "design"}))
            / neck.width
            for neck in necks
        ]
        series.append(Series(f"{length:g} m long", widths, flows))
    low, high = np.min([one.y for one in series]), np.max([one.y for one in series])
    return Finding(
        f"{low:.2f} to {high:.2f} people per metre and second",
        low >= 1.1 and high <= 1.33,
        Plot(
            "Width (m)", "People per metre and second", series, dict.fromkeys(widths, (1.1, 1.33))
        ),
    )


CHECKS = [
    Check(
        "door-flow",
        "Flow at eleven measured bottlenecks, 0.5 to 3.6 m",
        "Mean absolute error at most 6%, none over 15%, nobody stuck",
        measured_flows,
    ),
    Check(
        "door-width",
        "Flow against width, in steps of 5 cm",
        "No drop over 3% in a step, and a gain of 5% or more over any 20 cm",
        flow_by_width,
    ),
    Check(
        "door-crowd",
        "Flow with 60 and with 600 people waiting",
        "Differs by under 10%",
        flow_by_crowd_size,
    ),
    Check(
        "door-design",
        "Flow with the design calibration",
        "1.1 to 1.33 people per metre and second at every width",
        design_flows,
    ),
]
