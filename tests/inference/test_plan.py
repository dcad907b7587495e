"""Planning: against statsmodels' power analysis, and on fresh samples."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower, TTestPower

import evalstats as es
from evalstats.cli.main import main
from evalstats.stats.sample_size import detectable_over_datasets
from tests.samples import refused


def inflated(spread, df):
    """For a variance that a pilot estimated, the noncentral t's quantile stands in for the normal ones."""
    return spread * stats.nct.ppf(0.8, df, 1.96) / (1.96 + stats.norm.ppf(0.8))


@pytest.fixture
def pilot():
    row = np.arange(500)
    return pd.DataFrame({"truth": row % 2, "old": row % 2 ^ (row < 30), "new": row % 2 ^ (row >= 475)})


def test_rows_agree_with_connors_formula_for_mcnemars_test(pilot):
    """Connor (1987), for 11% of discordant rows and a difference of 2 points, gives 2,157 without continuity."""
    plan = es.plan(es.read_predictions(pilot), difference=0.02)
    assert plan.rows == pytest.approx(2157 * inflated(1, 112) ** 2 + 2 / 0.02, rel=0.02)
    assert plan.rows_low < plan.rows < plan.rows_high and (plan.seeds, plan.datasets) == (None, None)
    assert np.interp(plan.rows, plan.curve["size"], plan.curve["power"]) == pytest.approx(0.8, abs=0.01)
    assert es.plan(es.read_predictions(pilot), difference=plan.detectable).rows == pytest.approx(500, abs=1)


def test_seeds_agree_with_statsmodels():
    table = pd.DataFrame({"seed": range(4), "old": [0.81, 0.83, 0.80, 0.82], "new": [0.82, 0.84, 0.81, 0.83]})
    expected = TTestIndPower().solve_power(0.01 / inflated(table["old"].std(), 6), alpha=0.05, power=0.8)
    assert es.plan(es.read_scores(table, metric="accuracy"), difference=0.01).seeds == pytest.approx(expected, abs=1)


def test_data_sets_agree_with_statsmodels_given_wilcoxons_efficiency():
    gaps = np.random.default_rng(0).normal(0, 0.03, 8)
    table = pd.DataFrame({"dataset": list("abcdefgh"), "old": 0.8, "new": 0.8 + gaps})
    expected = TTestPower().solve_power(0.01 / inflated(gaps.std(ddof=1), 7), alpha=0.05, power=0.8) * np.pi / 3
    assert es.plan(es.read_scores(table, metric="accuracy"), difference=0.01).datasets == pytest.approx(expected, abs=1)


def test_swapping_models_or_using_accuracy_changes_nothing(pilot):
    plans = [
        es.plan(es.read_predictions(table), difference=0.02, metric=metric)
        for table, metric in [(pilot, "error"), (pilot.iloc[::-1, ::-1], "accuracy")]
    ]
    assert plans[0].rows == plans[1].rows


def test_a_pilot_without_disagreements_still_plans_for_those_that_the_difference_implies(pilot):
    plan = es.plan(es.read_predictions(pilot.assign(new=pilot["old"])), difference=0.01)
    assert 790 < plan.rows < 1500  # six disagreements, all one way, take 790 rows for 80% power


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"difference": 0}, "bad_argument"),
        ({"difference": 2}, "out_of_range"),
        ({"difference": 0.02, "power": 80}, "bad_argument"),
    ],
)
def test_bad_arguments_are_refused(pilot, options, code):
    with refused(code):
        es.plan(es.read_predictions(pilot), **options)


def test_the_command_gives_the_same_plan(pilot, tmp_path, capsys):
    pilot.to_csv(tmp_path / "pilot.csv", index=False)
    assert main(["plan", str(tmp_path / "pilot.csv"), "--truth", "truth", "--difference", "0.02", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == es.plan(es.read_predictions(pilot), difference=0.02).rows


def test_undecided_verdicts_say_what_they_could_have_found(pilot):
    predictions = es.read_predictions(pilot)
    least = es.plan(predictions, difference=0.02).detectable
    found = next(each for each in es.compare(predictions).findings if each.code == "detectable")
    assert found.values["detectable"] == pytest.approx(least, rel=0.1)
    check = es.gate(predictions, "new", "old", margin=0.012).checks.iloc[0]
    assert check["status"] == "inconclusive"
    assert check["rows_needed_low"] < check["rows_needed"] < check["rows_needed_high"]


def test_a_pilot_that_hardly_disagrees_does_not_promise_a_small_study_in_f1():
    truth = np.arange(2000) % 2
    pilot = es.read_predictions(pd.DataFrame({"truth": truth, "old": truth ^ (np.arange(2000) < 2), "new": truth}))
    errors, f1 = (es.plan(pilot, difference=0.02, metric=metric).rows for metric in ("error", "f1_macro"))
    assert f1 > 0.7 * errors  # with balanced classes the two nearly coincide


def test_six_data_sets_are_planned_only_where_a_win_on_all_is_likely():
    assert stats.norm.cdf(detectable_over_datasets(1, 6, 0.05)) ** 6 == pytest.approx(0.8)


def test_a_number_of_models_is_refused():
    pilot = pd.DataFrame({"seed": range(4), "old": [0.81, 0.83, 0.80, 0.82], "new": [0.82, 0.84, 0.81, 0.85]})
    with refused("bad_argument"):
        es.plan(es.read_scores(pilot, metric="accuracy"), difference=0.01, models=3)
