"""The quick form of every check of `evac verify`."""

from dataclasses import replace
from functools import partial

import pytest

from evac.cli.main import main
from evac.engine.verify import suite
from evac.engine.verify.cases import Bench
from evac.engine.verify.individuals import level_walk
from evac.engine.verify.suite import CHECKS

ONCE_EACH = {check.run: check for check in reversed(CHECKS)}.values()

MISSED = {
    "door-held-out": -0.5,
    "door-pushing": -0.6,
    "crossing-runs": -7,
    "junction-runs": -0.3,
    "stair-runs": -1.3,
    "imo-11": -0.3,
    "queue": -0.25,
    "rimea-16": -0.3,
    # These two are met in full, but not by every one of the few seeds of their quick form.
    "door-flow": -0.15,
    "corner-runs": -0.3,
}
"""The checks that docs/validation.md gives as missed, each with a margin that it must not pass."""


@pytest.mark.slow
@pytest.mark.parametrize("check", ONCE_EACH, ids=lambda check: check.name)
def test_the_check_is_met(check, tmp_path):
    finding = check.run(Bench(tmp_path, quick=True))
    if MISSED.get(check.name, 0) < finding.margin < 0:
        pytest.xfail(finding.figure)
    assert finding.passed, finding.figure


@pytest.mark.slow
def test_the_command_writes_a_report_with_criterion_figure_and_plot(tmp_path, capsys):
    assert main(["verify", "--quick", "--only", "rimea-1", "nist-4.1", "--out", str(tmp_path)]) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("Criterion:"), page.count("data:image/png"), page.count("Met.")) == (2, 2, 2)
    assert page.count("<strong>Imposed.</strong> Margin:") == 2
    assert "Source of the limit: RiMEA" in page
    assert "met    rimea-1" in capsys.readouterr().out
    assert list((tmp_path / "cases").rglob("*.toml"))


def test_any_miss_gives_the_command_a_failing_status(tmp_path, monkeypatch, capsys):
    missed = replace(CHECKS[0], name="slow-walk", run=partial(level_walk, 1.33, (1, 2)))
    monkeypatch.setattr(suite, "CHECKS", [missed])
    assert main(["verify", "--quick", "--jobs", "1", "--out", str(tmp_path)]) != 0
    assert "MISSED slow-walk" in capsys.readouterr().out
