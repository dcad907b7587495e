import io
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.core.errors import refused
from tests.samples import cancer, cancer_run, learners

COST = es.Metric("cost", lambda truth, said: np.mean((truth != said) * (1 + 4 * truth)), higher_is_better=False)
STRATEGIES = [es.Resubstitution(), es.Holdout(), es.KFold(3), es.LeaveOneOut(), es.Bootstrap(5)]


@pytest.mark.parametrize("strategy", STRATEGIES, ids=repr)
def test_a_saved_run_gives_the_same_comparison_for_built_in_and_custom_metrics(strategy, tmp_path):
    run = es.evaluate(learners(), *cancer(60), strategy=strategy, metrics=[COST, "roc_auc"])
    loaded = es.load(run.save(tmp_path / "run.evalstats"))
    pd.testing.assert_frame_equal(loaded.predictions(), run.predictions())
    for metric in (None, "error", "roc_auc"):
        pd.testing.assert_frame_equal(loaded.scores(metric), run.scores(metric))
        assert es.compare(loaded, metric=metric).to_dict() == es.compare(run, metric=metric).to_dict()


def test_a_saved_run_gives_the_same_report(tmp_path):
    run = cancer_run()
    loaded = es.load(run.save(tmp_path / "run.evalstats"))
    first, second = (es.report(es.compare(each), tmp_path / "r.html", full=True).read_bytes() for each in (run, loaded))
    assert first == second


@pytest.mark.parametrize("number", [1, 2])
def test_a_file_of_each_format_opens_whole(number):
    """The files are never regenerated: they stand for what users have stored."""
    run = es.load(Path(__file__).with_name(f"format-{number}.evalstats"))
    assert (str(run.design), run.name, run.fitting.seed) == ("leave-one-out cross-validation, by group", "cancer", 7)
    assert run.target.positive_label == "malignant"
    assert list(run.predictions()) == ["iteration", "row", "truth", "group", "lda", "bayes"]
    assert run.errors().mean().tolist() == pytest.approx([0.1, 0.15])
    assert run.scores("roc_auc").iloc[0].tolist() == pytest.approx([0.976, 0.952])
    assert run.scores("cost").iloc[0].tolist() == pytest.approx([0.4, 0.35])
    pair = es.compare(run, metric="cost").pairs.iloc[0]
    assert (pair["ci_low"], pair["p_value"]) == pytest.approx((-1.309171, 0.911986))  # as the first release gave


def test_a_file_of_format_3_keeps_its_failures_choices_and_sets_of_labels():
    """The scores are those of scikit-learn's cross_val_score on the same splits."""
    run = es.load(Path(__file__).with_name("format-3.evalstats"))
    assert list(run.failures) == ["counts"] and "Negative values" in run.failures["counts"]
    assert [choice["n_neighbors"] for choice in run.fits["search"].choices] == ["9", "1", "1"]
    assert run.errors()["bayes"].mean() == pytest.approx(1 / 6)
    run = es.load(Path(__file__).with_name("format-3-multi-label.evalstats"))
    assert run.scores("f1_micro").mean().tolist() == pytest.approx([0.761455, 0.820642], abs=1e-6)
    assert run.scores("roc_auc").mean().tolist() == pytest.approx([0.725491, 0.818056], abs=1e-6)


def rewritten(source, change):
    with zipfile.ZipFile(source) as old:
        members = {name: old.read(name) for name in old.namelist()}
    change(members)
    with zipfile.ZipFile(source, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)
    return source


def as_npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.fixture
def saved(tmp_path):
    return cancer_run().save(tmp_path / "run.evalstats")


def test_a_saved_finding_keeps_its_remedy_and_level(tmp_path):
    findings = (es.Finding("made_up", "It is so.", {"rows": 3}, remedy="Change it.", level="warning"),)
    assert es.load(replace(cancer_run(), findings=findings).save(tmp_path / "run.evalstats")).findings == findings


def test_a_finding_of_format_2_is_split_into_a_statement_and_a_remedy(tmp_path):
    statement, remedy = "Some rows are copies. They stay together.", "If they are not, pass groups= (--groups)."

    def add_finding(members):
        finding = {"code": "duplicate_rows", "text": f"{statement} {remedy}", "values": {}, "in_verdict": True}
        members["run.json"] = json.dumps({**json.loads(members["run.json"]), "findings": [finding]})

    copy = shutil.copy(Path(__file__).with_name("format-2.evalstats"), tmp_path)
    expected = es.Finding("duplicate_rows", statement, remedy=remedy, level="assumption")
    assert es.load(rewritten(copy, add_finding)).findings == (expected,)


def test_a_newer_format_asks_for_an_upgrade(saved):
    with refused("newer_format"):
        es.load(rewritten(saved, lambda members: members.update({"run.json": json.dumps({"format": 999})})))


@pytest.mark.parametrize(
    "change",
    [
        lambda members: members.pop("3.npy"),
        lambda members: members.update({"0.npy": as_npy(np.full(200, 9))}),
        lambda members: members.update({"0.npy": as_npy(np.array([print], dtype=object))}),
        lambda members: members.update({"run.json": b"[]"}),
    ],
    ids=["missing part", "labels out of range", "pickle", "no manifest"],
)
def test_parts_that_do_not_fit_are_refused(saved, change):
    with refused("damaged_run"):
        es.load(rewritten(saved, change))


def test_cut_or_flipped_bytes_are_refused(saved):
    whole = saved.read_bytes()
    middle = len(whole) // 2
    for broken in (b"", whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
        saved.write_bytes(broken)
        with refused("damaged_run"):
            es.load(saved)


def test_runs_on_the_same_splits_combine(tmp_path):
    parts = [es.evaluate({name: model}, *cancer(), metrics=["error", COST]) for name, model in learners().items()]
    loaded = [es.load(part.save(tmp_path / f"{number}.evalstats")) for number, part in enumerate(parts)]
    for metric in ("error", COST):
        whole = es.compare(cancer_run(), metric=metric).pairs
        pd.testing.assert_frame_equal(es.compare(loaded, metric=getattr(metric, "name", metric)).pairs, whole)


@pytest.mark.parametrize(
    ("data", "options", "code"),
    [
        (cancer(199), {}, "different_data"),
        (cancer(), {"random_state": 1}, "different_splits"),
        (cancer(), {}, "repeated_model"),
    ],
)
def test_runs_that_cannot_be_paired_are_refused(data, options, code):
    other = es.evaluate({"lda": learners()["bayes"]}, *data, **options)
    with refused(code):
        es.compare([cancer_run(), other])
