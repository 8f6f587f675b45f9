"""The quick version of the checks of `evac verify`, but for the longest and the known misses."""

import pytest

from evac.cli.main import main
from evac.engine.verify.cases import Bench
from evac.engine.verify.suite import CHECKS
from evac.engine.verify.verdicts import Finding, Plot, holds

LONG = """door-flow door-width door-crowd corridor group-cost group-pace group-slow sfpe-handbook
    group-ties mixes rimea-8 rimea-9 rimea-11 rimea-12c rimea-12d rimea-13 rimea-15 imo-9 imo-11
    door-held-out door-density door-design stair-full time-step imo-8 rimea-7 random-layouts"""
LEFT_OUT = {check.run for check in CHECKS if check.known_miss or check.name in LONG.split()}
ONCE_EACH = {check.run: check for check in reversed(CHECKS) if check.run not in LEFT_OUT}.values()


@pytest.mark.slow
@pytest.mark.parametrize("check", ONCE_EACH, ids=lambda check: check.name)
def test_the_check_is_met(check, tmp_path):
    finding = check.run(Bench(tmp_path, quick=True))
    assert finding.passed, finding.figure


def test_the_command_writes_a_report_with_criterion_figure_and_plot(tmp_path, capsys):
    assert main(["verify", "--quick", "--only", "rimea-1", "nist-4.1", "--out", str(tmp_path)]) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("Criterion:"), page.count("data:image/png"), page.count("Met.")) == (2, 2, 2)
    assert page.count("<strong>Imposed.</strong> Margin:") == 2
    assert "Source of the limit: RiMEA" in page
    assert "met    rimea-1" in capsys.readouterr().out
    assert list((tmp_path / "cases").rglob("*.toml"))


def test_a_known_miss_excuses_a_figure_that_is_off_but_not_a_jam():
    check = next(one for one in CHECKS if one.known_miss)
    margins = (0.1, -0.3, holds(False), float("nan"))
    excuses = [check.excuse(Finding("", margin, Plot("", "", []))) for margin in margins]
    assert excuses == ["", check.known_miss, "", ""]
