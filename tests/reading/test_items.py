"""A score per item, without labels."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import mcnemar

import evalstats as es
from tests.reading.samples import refused

RANDOM = np.random.default_rng(1)
WIDE = pd.DataFrame({"doc_id": range(80), "small": RANDOM.random(80) < 0.5, "large": RANDOM.random(80) < 0.8})
LONG = WIDE.melt("doc_id", var_name="model", value_name="correct")
MEANS = WIDE[["small", "large"]].mean().to_dict()


def means(items):
    return {model: own.item_values.mean() for model, own in items.by_model.items()}


@pytest.mark.parametrize(
    "source",
    [
        WIDE,
        WIDE.astype(int).assign(prompt=[f"Question {number}?" for number in range(80)]),
        LONG,
        LONG.assign(correct=LONG["correct"].map({True: "Correct", False: "incorrect"}), n_tokens=range(160)),
        LONG.rename(columns={"correct": "value"}).assign(metric="acc"),
        {
            model: part.drop(columns="model").sample(frac=1, random_state=len(model))
            for model, part in LONG.groupby("model")
        },
        {model: WIDE[model].to_numpy() for model in MEANS},
    ],
)
def test_right_or_wrong_in_every_layout(source):
    items = es.read_items(source, metric="accuracy")
    assert means(items) == pytest.approx(MEANS)
    expected = mcnemar(pd.crosstab(WIDE["small"], WIDE["large"]), exact=True).pvalue
    assert es.compare(items, test="mcnemar").pairs["p_value"][0] == pytest.approx(expected)


def test_ones_are_taken_for_right_answers_in_the_verdict():
    items = es.read_items(WIDE)
    assert items.metrics[0].name == "accuracy"
    assert [finding.code for finding in items.findings if finding.in_verdict] == ["assumed_accuracy"]
    assert not es.read_items(WIDE, metric="error").metrics[0].higher_is_better


def test_samples_are_averaged_within_their_item():
    extra = LONG[LONG["doc_id"] < 10].assign(correct=False)
    for table in (pd.concat([LONG, extra]), pd.concat([LONG.assign(sample=0), extra.assign(sample=1)])):
        items = es.read_items(table)
        assert items.row_count == 80
        assert items.by_model["large"].item_values.tolist() == (WIDE["large"] / np.repeat([2, 1], [10, 70])).tolist()


def test_items_with_seeds_tasks_and_groups():
    table = pd.concat(LONG.assign(seed=seed, task=task) for seed in (1, 2) for task in "ab")
    items = es.read_items(table.assign(passage=table["doc_id"] // 4), groups="passage")
    assert (items.design.kind, items.datasets, items.row_count, items.grouped) == ("seeds", ["a", "b"], 160, True)
    assert means(items) == pytest.approx(MEANS)


GRADED = LONG.drop(columns="correct").assign(judge=RANDOM.integers(1, 11, 160))


def test_any_number_with_its_direction():
    items = es.read_items(GRADED, higher_is_better=True)
    assert (items.metrics[0].name, means(items)) == (
        "judge",
        pytest.approx(GRADED.groupby("model")["judge"].mean().to_dict()),
    )


@pytest.mark.parametrize(
    ("source", "options", "code"),
    [
        (GRADED, {}, "no_direction"),
        (GRADED.rename(columns={"judge": "score"}), {"metric": "accuracy"}, "out_of_range"),
        (LONG, {"metric": "error"}, "unknown_name"),
        (LONG.assign(f1=0.5), {}, "ambiguous_metric"),
        (LONG.drop(index=3), {}, "missing_rows"),
        (LONG.drop(columns="doc_id"), {}, "no_ids"),
        (LONG.assign(correct=[None, *LONG["correct"][1:]]), {}, "missing_score"),
        (pd.concat(LONG.assign(template=name) for name in "xy"), {}, "missing_key"),
        (WIDE.assign(label=WIDE["small"]), {}, "ambiguous_predictions"),
        (WIDE.assign(passage_id=np.arange(80) // 4), {}, "repeated_id"),
    ],
)
def test_what_is_refused(source, options, code):
    with refused(code):
        es.read_items(source, **options)


@pytest.mark.parametrize("cells", [np.arange(80) % 7, ["timeout"] * 60 + ["1"] * 20])
def test_a_column_of_another_kind_is_left_out_and_the_verdict_names_it(cells):
    items = es.read_items(WIDE.assign(third=cells), metric="accuracy")
    assert means(items) == pytest.approx(MEANS)
    assert [(each.code, each.in_verdict) for each in items.findings] == [("not_taken_for_models", True)]
