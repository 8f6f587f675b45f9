"""Make the pictures of the README and the manual again, in docs/pictures.

    uv run --extra blender python tools/make_pictures.py [film] [plan] [window]

With no name it makes them all. `window` needs what tests/window/run needs.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from evac.cli.blender import quietly, session
from evac.engine import plan, simulate, write_results
from evac.engine.tasks.advice import two_variants
from evac.engine.tasks.animating import animate
from evac.evac_addon.jobs.shooting import shoot
from evac.evac_addon.jobs.storing import bake
from evac.evac_addon.scene.reading import read_scenario
from evac.samples.school import build_school

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"
FILM_RATE = 6


def film(scratch: Path) -> None:
    """Film the school's story in half a minute, at six pictures a second."""
    with session() as scene, quietly():
        build_school(scene)
        scenario = read_scenario(scene, scene.view_layers[0])
        scene.render.fps = FILM_RATE
        bake(scene, animate(simulate(scenario)))
        scene.render.dither_intensity = 0
        scene.evac.title = "Sample school"
        scene.evac.shot = "STORY"
        scene.evac.length = 30
        sides = two_variants(scenario, "")
        shoot(scene, scratch / "frame_#####.png", sides, still=False, width=720)
    frames = [Image.open(path).convert("RGB") for path in sorted(scratch.glob("frame_*.png"))]
    opening, *rest = frames
    opening.save(
        PICTURES / "evacuation.webp",
        save_all=True,
        append_images=rest,
        duration=1000 // FILM_RATE,
        quality=60,
    )


def plan_of_a_storey(scratch: Path) -> None:
    """Draw the plan of the school's lowest storey."""
    with session() as scene:
        build_school(scene)
        write_results(plan(read_scenario(scene, scene.view_layers[0])), scratch)
    shutil.copy(min(scratch.glob("plan_storey_*.png")), PICTURES / "plan.png")


def window(_: Path) -> None:
    """Take a picture of Blender's window with the sidebar after a bake."""
    subprocess.run([ROOT / "tests" / "window" / "run"], check=True)
    shot = Image.open(ROOT / "out" / "window" / "2_baked.png")
    shot.convert("RGB").crop((0, 0, 1580, 1080)).save(PICTURES / "sidebar.jpg", quality=85)


if __name__ == "__main__":
    MAKERS = {"film": film, "plan": plan_of_a_storey, "window": window}
    PICTURES.mkdir(parents=True, exist_ok=True)
    for wanted in sys.argv[1:] or MAKERS:
        with tempfile.TemporaryDirectory() as folder:
            MAKERS[wanted](Path(folder))
