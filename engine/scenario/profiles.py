"""How fast different kinds of people walk. Speeds are m/s, on stairs along the slope."""

from dataclasses import dataclass

from .distributions import Distribution, Normal, Uniform


@dataclass(frozen=True)
class Gait:
    """One kind of walker, with the mean stair speeds that go with the mean level speed."""

    share: float
    level: Distribution
    down: float
    up: float


@dataclass(frozen=True)
class Profile:
    label: str
    description: str
    gaits: tuple[Gait, ...]


PROFILES = {
    # Weidmann 1993. On stairs, speeds in plan taken along a slope of 32 degrees: RiMEA's 0.76
    # down for people under 30, and Weidmann's 0.61 up.
    "adult": Profile("Adults", "1.34 m/s on average", (Gait(1, Normal(1.34, 0.26), 0.90, 0.72),)),
    # This project's assumption for primary-school children: four fifths of the adult speeds.
    "child": Profile("Children", "1.07 m/s on average", (Gait(1, Normal(1.07, 0.21), 0.72, 0.58),)),
    # After RiMEA: the level speed at age 70, and inside stairs for people over 50.
    "elderly": Profile(
        "Elderly",
        "1.07 m/s on average, and slow on stairs",
        (Gait(1, Normal(1.07, 0.26), 0.55, 0.42),),
    ),
    # After RiMEA: people with impaired mobility.
    "impaired": Profile(
        "Impaired", "0.46 to 0.76 m/s", (Gait(1, Uniform(0.46, 0.76), 0.42, 0.32),)
    ),
    # After IMO MSC.1/Circ.1533: women, then men, each under 30, 30 to 50, over 50, and over 50
    # with two grades of impairment.
    "imo": Profile(
        "IMO Mix",
        "The ship's passengers of IMO MSC.1/Circ.1533",
        (
            Gait(0.07, Uniform(0.93, 1.55), 0.75, 0.63),
            Gait(0.07, Uniform(0.71, 1.19), 0.65, 0.59),
            Gait(0.16, Uniform(0.56, 0.94), 0.60, 0.49),
            Gait(0.10, Uniform(0.43, 0.71), 0.45, 0.37),
            Gait(0.10, Uniform(0.37, 0.61), 0.39, 0.31),
            Gait(0.07, Uniform(1.11, 1.85), 1.01, 0.67),
            Gait(0.07, Uniform(0.97, 1.62), 0.855, 0.63),
            Gait(0.16, Uniform(0.84, 1.40), 0.67, 0.51),
            Gait(0.10, Uniform(0.64, 1.06), 0.51, 0.39),
            Gait(0.10, Uniform(0.55, 0.91), 0.44, 0.33),
        ),
    ),
}
