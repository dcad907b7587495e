"""Rows, items and samples that a model lacks."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import evalstats as es

ROWS = 300


def labelled(classes=2, seed=0, rates=(0.2, 0.15)):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=ROWS)
    said = [(truth + (random.random(ROWS) < rate) * random.integers(1, classes, ROWS)) % classes for rate in rates]
    return pd.DataFrame({"id": np.arange(ROWS) + 1000, "truth": truth, "old": said[0], "new": said[1]})


def scored(seed=0):
    table, random = labelled(seed=seed), np.random.default_rng(seed)
    return table.assign(**{name: 0.1 + 0.4 * table[name] + 0.4 * random.random(ROWS) for name in ("old", "new")})


def items(seed=0):
    table = labelled(seed=seed)
    return table.assign(**{name: (table[name] == table["truth"]) * 1 for name in ("old", "new")}).drop(columns="truth")


def blanked(table, rows, model="new"):
    return table.assign(**{model: table[model].mask(table.index.isin(rows))})


def stacked(table, rows):
    long = blanked(table, rows).melt(["id", "truth"], var_name="model", value_name="prediction").dropna()
    return long.astype({"prediction": int}).sample(frac=1, random_state=0)


def means(results, metric=None):
    return es.compare(results, metric=metric).summary["mean"].to_dict()


def refusal(function, *arguments, **options):
    with pytest.raises(es.EvalstatsError) as error:
        function(*arguments, **options)
    return error.value


@pytest.mark.parametrize("layout", [blanked, stacked])
@pytest.mark.parametrize("classes", [2, 4])
def test_rows_are_an_error_or_dropped_or_wrong(layout, classes):
    whole, rows = labelled(classes), np.arange(0, ROWS, 9)
    table = layout(whole, rows)
    assert refusal(es.read_predictions, table).offers == ({"missing": "drop"}, {"missing": "worst"})
    dropped = es.compare(es.read_predictions(table, missing="drop", models=["old", "new"]), metric="f1_macro")
    expected = es.compare(es.read_predictions(whole.drop(rows)), metric="f1_macro")
    pd.testing.assert_frame_equal(dropped.pairs, expected.pairs)
    wrong = (whole["new"] != whole["truth"]) | whole.index.isin(rows)
    worst = es.read_predictions(table, missing="worst")
    assert means(worst) == pytest.approx({"old": (whole["old"] != whole["truth"]).mean(), "new": wrong.mean()})
    assert [each.values["models"] for each in worst.findings if each.code == "missing_as_worst"] == [{"new": len(rows)}]


def test_a_missing_probability_is_a_sure_mistake():
    whole, rows = scored(), [3, 50, 200]
    results = es.read_predictions(blanked(whole, rows), missing="worst")
    filled = whole["new"].mask(whole.index.isin(rows), 1 - whole["truth"])
    assert means(results)["new"] == pytest.approx(metrics.roc_auc_score(whole["truth"], filled))
    assert means(results, "brier")["new"] == pytest.approx(metrics.brier_score_loss(whole["truth"], filled))


@pytest.mark.parametrize("key", ["seed", "fold"])
def test_gaps_within_seeds_and_folds(key):
    if key == "seed":
        whole = pd.concat([labelled().assign(seed=n, new=np.roll(labelled()["new"], n)) for n in range(3)])
    else:
        whole = labelled().assign(fold=np.arange(ROWS) % 5)
    table = blanked(whole.reset_index(drop=True), [7, 8, ROWS + 20])
    lacking = table.loc[table["new"].isna(), "id"]
    expected = means(es.read_predictions(whole[~whole["id"].isin(lacking)]))
    assert means(es.read_predictions(table, missing="drop")) == pytest.approx(expected)
    assert means(es.read_predictions(table, missing="worst"))["new"] == pytest.approx(
        (table["new"] != table["truth"]).mean()
    )


def test_without_ids_a_shorter_table_stays_an_error():
    whole = labelled()
    tables = {"old": whole[["truth", "old"]], "new": whole[["truth", "new"]].head(-5)}
    assert refusal(es.read_predictions, tables, missing="worst").code == "missing_rows"


def test_items():
    whole, rows = items(), [1, 2, 30]
    table = blanked(whole, rows)
    assert refusal(es.read_items, table).offers == ({"missing": "drop"}, {"missing": "worst"})
    assert means(es.read_items(table, missing="drop")) == pytest.approx(
        whole.drop(rows)[["old", "new"]].mean().to_dict()
    )
    assert means(es.read_items(table, missing="worst"))["new"] == pytest.approx(table["new"].fillna(0).mean())
    assert means(es.read_items(table, missing="worst", metric="error"))["new"] == pytest.approx(
        table["new"].fillna(1).mean()
    )


@pytest.mark.parametrize("cell", [None, "timeout"])
def test_one_unreadable_sample_does_not_stop_the_reading(cell):
    table = pd.concat([items(seed).assign(sample=seed) for seed in range(3)], ignore_index=True)
    broken = table.astype({"new": object})
    broken.loc[[4, ROWS + 9], "new"] = cell
    known = blanked(table, [4, ROWS + 9])
    results = es.read_items(broken)
    assert means(results)["new"] == pytest.approx(known.groupby("id")["new"].mean().mean())
    assert means(es.read_items(broken, missing="worst"))["new"] == pytest.approx(known["new"].fillna(0).mean())
    assert refusal(es.gate, results, candidate="new", baseline="old", margin=0.1).offers == ({"missing": "worst"},)
    broken.loc[4, "new"] = "0.5.1"
    assert refusal(es.read_items, broken).code == "not_a_number"


def passes(table, metric, missing=None):
    read = es.read_predictions if "truth" in table else es.read_items
    try:
        results = read(table, missing=missing)
        return es.gate(results, candidate="new", baseline="old", metric=metric, margin=0.01).status == "pass"
    except es.EvalstatsError as error:
        assert error.code == "candidate_lacks_rows"
        return False


CASES = [
    (labelled, "error"),
    (labelled, "precision"),
    (lambda seed: labelled(4, seed), "balanced_accuracy"),
    (lambda seed: labelled(4, seed), "precision_macro"),
    (scored, "roc_auc"),
    (scored, "log_loss"),
    (items, None),
]


@pytest.mark.parametrize(("make", "metric"), CASES)
def test_a_candidate_never_gains_by_leaving_rows_out(make, metric):
    random, blocked = np.random.default_rng(0), 0
    for seed in range(8):
        whole = make(seed=seed)
        if passes(whole, metric):
            continue
        blocked += 1
        loss = (whole["new"] - whole.get("truth", 1)).abs()
        for rows in (loss.nlargest(random.integers(1, 40)).index, random.choice(ROWS, 5)):
            assert not passes(blanked(whole, rows), metric, "drop")
            assert not passes(blanked(whole, rows), metric, "worst")
    assert blocked


def test_a_gate_can_pass_where_leaving_out_gains_nothing():
    whole = labelled(rates=(0.3, 0.05))
    assert passes(blanked(whole, [1, 2]), "error", "worst")
    assert passes(blanked(blanked(whole, [1, 2]), [1, 2, 3], "old"), "error", "drop")


def test_a_score_without_bounds_has_no_sure_worst():
    table = blanked(scored().drop(columns="truth"), [5])
    results = es.read_items(table, metric="latency", higher_is_better=False, missing="worst")
    assert means(results)["new"] == pytest.approx(table["new"].fillna(table[["old", "new"]].max(axis=None)).mean())
    assert refusal(es.gate, results, candidate="new", baseline="old", margin=1).code == "candidate_lacks_rows"
