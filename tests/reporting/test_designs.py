"""Each design's report holds what is particular to it, and nothing that the design lacks."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import evalstats as es
from tests.reporting.contents import figures, tables, texts, values
from tests.reporting.designs import answers, in_time, of_cancer, of_items, over_seeds, over_tasks, seed_table
from tests.samples import cancer, cancer_run, learners, noisy_labels

EXAMPLES = Path(__file__).parents[2] / "reports"


def test_seeds_show_each_seed_and_each_sources_share():
    found = tables(over_seeds())
    assert texts(found["iterations"]["Seed"]) == ["0", "1", "2"]
    assert found["iterations"]["old"][2].text == "–"
    expected = seed_table().eval("new != truth").groupby(seed_table()["seed"].to_numpy()).mean()
    assert values(found["iterations"]["new"]) == pytest.approx(list(100 * expected))
    seeds, rows = (values(found["variance"][title])[0] for title in ("Seeds (%)", "Test rows (%)"))
    assert (seeds, seeds + rows) == pytest.approx((100 * over_seeds().pairs["seed_share"][0], 100))
    assert sum(int(text) for text in texts(found["classes"]["Rows"])[:2]) == 600


def test_folds_from_elsewhere_give_the_runs_iterations():
    elsewhere = es.compare(es.read_predictions(cancer_run().predictions()))
    own, theirs = tables(of_cancer())["iterations"], tables(elsewhere)["iterations"]
    assert values(theirs["lda"]) == pytest.approx(values(own["lda"]))


def test_items_have_no_classes():
    assert set(tables(of_items())) == {"models", "pairs"} and "3,000 items" in str(of_items())


def test_several_tasks_share_one_table():
    found = tables(over_tasks())
    assert sorted(texts(found["tasks"]["Data set"])) == sorted(set(answers()["region"]))
    assert (found["tasks"]["Data set"][0].text, found["tasks"]["Significantly better"][0].text) == ("west", "old")
    assert not {"classes", "iterations"} & set(found)


def test_with_more_models_one_table_has_every_model_on_every_task():
    table = (
        answers().rename(columns={"region": "dataset"}).assign(third=answers()["old"].where(np.arange(3000) % 7 > 0, 1))
    )
    cells = tables(es.compare(es.read_predictions(table)))["datasets"]
    errors = 100 * table.eval("third != truth").groupby(table["dataset"]).mean()
    shown = dict(zip(texts(cells["Data set"]), values(cells["third"]), strict=True))
    assert shown == pytest.approx({**errors, "(mean)": errors.mean()})


def test_printing_leaves_the_slow_tables_uncomputed():
    comparison = es.compare(cancer_run())
    assert str(comparison) and repr(comparison) and comparison._repr_html_()
    assert not {"scorecard", "calibration"} & set(vars(comparison))


def test_the_difference_over_time_is_drawn_from_the_leaders_side():
    assert "over-time" in figures(in_time())[:2]
    gains = next(line for line in es.plots.over_time(in_time()).lines if len(line.get_ydata()) > 2).get_ydata()
    table = answers()
    assert np.mean(gains) == pytest.approx(
        100 * (table.eval("old != truth").mean() - table.eval("new != truth").mean())
    )


def test_leaving_one_group_out_shows_each_group():
    sites = np.resize(["Oslo", "Lima", "Pune", "Kobe"], 200)
    comparison = es.compare(es.evaluate(learners(), *cancer(), groups=sites, strategy=es.LeaveOneOut()))
    assert sorted(texts(tables(comparison)["iterations"]["Group"])) == sorted(set(sites))
    assert all(site in str(comparison) for site in set(sites))


def test_an_answer_that_is_no_class_is_a_column_and_no_row():
    table = noisy_labels().map(["cat", "dog", "bird"].__getitem__)
    table.loc[:9, "old"] = "[invalid]"
    ax = es.plots.confusion(es.compare(es.read_predictions(table)), "old")
    assert (len(ax.get_yticks()), len(ax.get_xticks())) == (3, 4)


@pytest.mark.parametrize("design", [over_seeds, of_items, over_tasks, in_time])
def test_each_design_is_typeset(design, tmp_path):
    assert es.report(design(), tmp_path / "report.pdf").stat().st_size


@pytest.mark.parametrize(
    ("script", "phrases"),
    [
        ("fraud", ["but not everywhere", "region = Oceania", "in each period", "by weight"]),
        ("clinical", ["Winner by ROC AUC: extended", "Calibration slope", "Net benefit", "sex = female"]),
        ("seeds", ["Winner by accuracy: augmented", "share of the variance"]),
    ],
)
def test_the_examples_are_short_and_show_what_they_are_for(script, phrases, tmp_path, monkeypatch):
    path = EXAMPLES / f"{script}.py"
    assert len(path.read_text().splitlines()) < 25
    monkeypatch.setattr(sys, "argv", [script, str(tmp_path)])
    runpy.run_path(str(path))
    page = (tmp_path / f"{script}.html").read_text("utf-8")
    assert [phrase for phrase in phrases if phrase not in page] == []


def test_a_score_with_a_trend_has_an_interval():
    table = answers().drop(columns="region").assign(day=np.arange(3000) // 10)
    table["old"] = table["truth"] ^ (np.random.default_rng(1).random(3000) < np.linspace(0, 0.6, 3000))
    comparison = es.compare(es.read_predictions(table, time="day"))
    assert comparison.summary.loc["old", "ci_low"] < 0.3 < comparison.summary.loc["old", "ci_high"]
