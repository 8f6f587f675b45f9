"""What the add-on asks of the advice."""

from dataclasses import dataclass, replace
from typing import Any

from ..advice import advise
from ..advice.trials import paired
from ..core.arrays import Floats, to_plan
from ..core.cache import Cache
from ..core.progress import Progress, scaled, silent
from ..scenario import STRATEGIES, Scenario, Zone
from ..scenario.study_tables import BASE
from ..simulation.cases import case_of
from ..simulation.pipeline import walk
from ..simulation.site import explained, site_of
from .animating import Animation, animation_of


@dataclass(frozen=True, eq=False)
class AdvicePages:
    """Advice for the sidebar, with the HTML pages that set it out."""

    summary: dict[str, Any]
    """What `advice.json` holds."""
    report: str
    guide_report: str
    """The page of the guidance plan, or empty if there is none."""
    zones: tuple[Zone, ...]
    """The zones of the guidance plan."""


@dataclass(frozen=True, eq=False)
class Side:
    """One side of a comparison: the building with its openings cut, and the run in it."""

    name: str
    triangles: Floats
    animation: Animation


def advise_for_sidebar(
    scenario: Scenario,
    budget: float,
    judge: str,
    *,
    cache: Cache | None = None,
    progress: Progress = silent,
) -> AdvicePages:
    """Find which doors to widen or add within the `budget`, in metres of width."""
    from ..report.advice import advice_page
    from ..report.guide import guide_page

    advice = advise(scenario, budget=budget, judge=judge, jobs=None, cache=cache, progress=progress)
    progress("Writing the report", 1)
    guidance = advice.guidance
    if not guidance:
        return AdvicePages(advice.summary, advice_page(advice), "", ())
    return AdvicePages(
        advice.summary, advice_page(advice), guide_page(guidance), guidance.scenario.zones
    )


def before_and_after(
    scenario: Scenario, case: str, *, cache: Cache | None = None, progress: Progress = silent
) -> list[Side]:
    """Simulate the base and a case with the same people, and prepare both for baking."""
    cache = cache or Cache()
    with explained(scenario):
        variants = replace(scenario, cases=()), case_of(scenario, case, cache=cache)
    return _sides(variants, ("Before", "After"), cache, progress)


def two_variants(
    scenario: Scenario, against: str, *, cache: Cache | None = None, progress: Progress = silent
) -> list[Side]:
    """Simulate the base, and the case or strategy that is called `against`, with the same people.

    With no name, the other side is the strategy "nearest", or "grid" if the base has that.
    """
    cache = cache or Cache()
    base = replace(scenario, cases=())
    strategy = scenario.settings.strategy
    name = against.strip() or ("grid" if strategy == "nearest" else "nearest")
    is_case = any(case.name.casefold() == name.casefold() for case in scenario.cases)
    if name.lower() in STRATEGIES and not is_case:
        other = replace(base, settings=replace(base.settings, strategy=name.lower()))
        names = f"Strategy: {strategy}", f"Strategy: {name.lower()}"
    else:
        with explained(scenario):
            other = case_of(scenario, name, cache=cache)
        names = BASE, other.case
    return _sides((base, other), names, cache, progress)


def _sides(
    variants: tuple[Scenario, Scenario], names: tuple[str, str], cache: Cache, progress: Progress
) -> list[Side]:
    sides = []
    settings = variants[0].settings
    with explained(variants[0]):
        before, after = (site_of(variant, cache) for variant in variants)
    for number, (variant, site) in enumerate((before, after)):
        planned = paired((variant, site), before[1], settings.seed, settings.fps)
        result = walk(planned, progress=scaled(progress, number / 2, (number + 1) / 2))
        corners = site.faces.triangles.reshape(-1, 3)
        triangles = site.faces.frame.scene(to_plan(corners), corners[:, 2]).reshape(-1, 3, 3)
        sides.append(Side(names[number], triangles, animation_of(result, "instances")))
    return sides
