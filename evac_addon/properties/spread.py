"""A quantity that may differ from person to person, as Blender stores it."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import EnumProperty, FloatProperty

from ...engine.scenario.distributions import Distribution, Normal, Uniform
from . import choices


class Spread(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        kind: str
        mean: float
        sd: float
        low: float
        high: float
    else:
        kind: EnumProperty(
            name="Spread", items=choices.SPREADS, description="How people differ in this"
        )
        mean: FloatProperty(name="Mean", default=1, min=0, description="The average")
        sd: FloatProperty(name="SD", default=0.2, min=0, description="The standard deviation")
        low: FloatProperty(name="Min", default=0.5, min=0, description="The least value")
        high: FloatProperty(name="Max", default=1.5, min=0, description="The greatest value")

    def distribution(self) -> Distribution | None:
        match self.kind:
            case "FIXED":
                return as_typed(self.mean)
            case "NORMAL":
                return Normal(as_typed(self.mean), as_typed(self.sd))
            case "UNIFORM":
                return Uniform(as_typed(self.low), as_typed(self.high))
        return None

    def take(self, value: Distribution) -> None:
        if isinstance(value, Normal):
            self.kind, self.mean, self.sd = "NORMAL", value.mean, value.sd
        elif isinstance(value, Uniform):
            self.kind, self.low, self.high = "UNIFORM", value.min, value.max
        else:
            self.kind, self.mean = "FIXED", value


def as_typed(value: float) -> float:
    """The number that the user typed, before Blender stored it in single precision."""
    return float(f"{value:.6g}")
