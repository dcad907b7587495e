"""Rows without a truth: refused, left out, or kept for a gate."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es


def table(rows=600, classes=("no", "yes")):
    rng, names = np.random.default_rng(0), np.array(classes, dtype=object)
    truth = rng.integers(len(names), size=rows)
    old, new = ((truth + (rng.random(rows) < 0.1)) % len(names) for _ in range(2))
    return pd.DataFrame(
        {"id": [f"{n:04}" for n in range(rows)], "truth": names[truth], "old": names[old], "new": names[new]}
    )


def blanked(whole, known):
    return whole.assign(truth=whole["truth"].where(known))


def code_of(*arguments, **options):
    with pytest.raises(es.EvalstatsError) as raised:
        es.read(*arguments, **options)
    return raised.value.code


def truths(results):
    return [results.target.classes[code] if code >= 0 else None for code in results.target.codes]


def test_a_blank_truth_offers_both_readings(tmp_path):
    whole = table()
    whole[["id", "truth"]].head(50).to_csv(tmp_path / "labels.csv", index=False)
    for source, truth in (
        (blanked(whole, whole.index < 50), None),
        (whole.drop(columns="truth"), tmp_path / "labels.csv"),
    ):
        with pytest.raises(es.EvalstatsError) as raised:
            es.read(source, truth=truth)
        assert raised.value.code == "unlabelled_rows"
        assert raised.value.offers == ({"unlabelled": "random"}, {"unlabelled": "drop"})


@pytest.mark.parametrize("design", [{}, {"fold": np.arange(600) % 5}], ids=["one test set", "folds"])
def test_dropping_gives_what_the_labelled_rows_give(design):
    whole = table().assign(region=np.arange(600) // 300, **design)
    known = whole.index % 3 > 0
    dropped = es.compare(es.read(blanked(whole, known), unlabelled="drop", keep="region"), by="region")
    alone = es.compare(es.read(whole[known], keep="region"), by="region")
    pd.testing.assert_frame_equal(dropped.pairs, alone.pairs)
    pd.testing.assert_frame_equal(dropped.slices, alone.slices)
    assert {each.code: each.values for each in dropped.findings}["unlabelled_dropped"] == {"rows": 200}


def test_labelled_disagreements_do_not_stand_in_for_all_rows():
    whole = table()
    some = blanked(whole, whole["old"] != whole["new"])
    assert code_of(some, unlabelled="drop") == "labels_not_random"
    results = es.read(some, unlabelled="random")
    for analysis in (es.compare, es.rank, lambda results: es.plan(results, difference=0.01)):
        with pytest.raises(es.EvalstatsError) as raised:
            analysis(results)
        assert raised.value.code in ("needs_labels", "one_dataset")


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("classes", [("no", "yes"), (0, 1), (True, False), tuple("abcdefgh"), tuple(range(8))])
@pytest.mark.parametrize("labels", [0, 1, 3, 50])
def test_a_few_labels_need_not_hold_every_class(tmp_path, gap, classes, labels):
    whole = table(classes=classes)
    blanked(whole, whole.index < labels).to_csv(tmp_path / "p.csv", index=False, na_rep=gap)
    results = es.read(tmp_path / "p.csv", models=["old", "new"], unlabelled="random")
    assert truths(results) == [*whole["truth"][:labels], *[None] * (600 - labels)]
    assert results.target.classes[results.by_model["new"].labels].tolist() == whole["new"].tolist()


def test_labels_come_from_several_files_and_must_agree(tmp_path):
    whole = table()
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    whole[["id", "truth"]][10:20].to_csv(first, index=False)
    blanked(whole, whole.index < 30)[["id", "truth"]][15:40].to_csv(second, index=False)
    options = {"truth": [first, second], "unlabelled": "random"}
    results = es.read(blanked(whole, whole.index < 5).drop(columns="truth"), **options)
    assert truths(results) == whole["truth"].astype(object).where(whole.index.isin(range(10, 30)), None).tolist()
    whole[["id"]][10:20].assign(truth="no").to_csv(first, index=False)
    assert code_of(whole.drop(columns="truth"), **options) == "tables_disagree"


def test_labels_that_cannot_be_placed_are_refused(tmp_path):
    whole, path = table(), tmp_path / "labels.csv"
    whole[["truth"]].head(50).to_csv(path, index=False)
    assert code_of(whole[["old", "new"]], truth=path, unlabelled="random") == "missing_rows"
    pd.DataFrame({"id": ["0001", "other"], "truth": ["no", "yes"]}).to_csv(path, index=False)
    assert code_of(whole.drop(columns="truth"), truth=path, unlabelled="random") == "missing_rows"


@pytest.mark.parametrize("truth", [("no", "yes"), (1, 2)])
def test_predictions_in_another_coding_are_no_further_classes(truth):
    whole = table(classes=(0, 1)).assign(truth=table(classes=truth)["truth"])
    assert code_of(blanked(whole, whole.index < 50), models=["old", "new"], unlabelled="random") == "unknown_labels"


def test_scores_need_no_truth_to_be_cut():
    scores = pd.DataFrame({"old": [0.1, 0.6, 0.7], "new": [0.2, 0.4, 0.9]})
    results = es.read(scores, unlabelled="random", threshold=0.5)
    assert results.by_model["new"].labels.tolist() == [0, 0, 1]


@pytest.mark.parametrize("role", ["groups", "time", "weights", "fold", "dataset", "seed"])
def test_other_designs_are_refused(role):
    whole = table()
    some = blanked(whole, whole.index < 50).assign(key=1 + whole.index % 5)
    if role == "seed":
        some = pd.concat([some.assign(key=seed) for seed in (1, 2)])
    assert code_of(some, columns={role: "key"}, models=["old", "new"], unlabelled="random") == "needs_labels"


def test_the_argument_is_checked():
    assert code_of(table(), unlabelled="keep") == "bad_argument"
    assert es.compare(es.read(table(), unlabelled="random")).pairs.equals(es.compare(es.read(table())).pairs)


def test_few_labels_do_not_shift_the_classes_of_an_array():
    truth = np.arange(500) % 5
    scores = {model: np.eye(5)[truth] / 2 + 0.1 for model in ("old", "new")}
    few = np.where((np.arange(500) < 50) & (truth > 0) & (truth < 4), truth, np.nan)
    assert es.read(scores, truth=few, unlabelled="random").target.classes.tolist() == [0, 1, 2, 3, 4]
    assert code_of(scores, truth=few + 1, unlabelled="random") == "unknown_labels"


def test_the_positive_class_needs_no_label():
    results = es.read({"old": [0.1, 0.6], "new": [0.7, 0.4]}, unlabelled="random", threshold=0.5, positive="yes")
    assert results.target.classes[results.by_model["new"].labels][0] == "yes"
