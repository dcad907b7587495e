"""The arguments that read a table without editing it."""

import numpy as np
import pandas as pd
import pytest

import evalstats as es
from tests.reading.samples import CLEAN, FOREST, KNN, WIDE, means, refused, values
from tests.samples import noisy_labels

TABLE = noisy_labels(120, errors=(0.4, 0.2)).assign(id=np.arange(120) * 7 + 100)
ERRORS = {model: (TABLE[model] != TABLE["truth"]).mean() for model in ("old", "new")}
FOLDS = pd.DataFrame({"fold": range(10), **CLEAN})


def assert_errors(predictions):
    assert means(predictions, "error") == pytest.approx(ERRORS)


@pytest.mark.parametrize("drop", ["*_v0", ["old_v0", "NEW_V0"], ["old_*", "new_*"]])
def test_drop(drop):
    assert_errors(es.read(TABLE.assign(old_v0=TABLE["new"], new_v0=TABLE["old"]), drop=drop))
    assert values(es.read(FOLDS.assign(old_v0=KNN, new_v0=FOREST), drop=drop, metric="accuracy")) == CLEAN


def test_a_dropped_column_is_no_key_and_no_id():
    table = TABLE.assign(fold=TABLE.index % 5, day=pd.date_range("2024-01-01", periods=120), user_id=TABLE.index // 4)
    assert es.read(table, drop=["fold", "day", "user_id"]).design == es.read(TABLE).design


@pytest.mark.parametrize(
    "where",
    [
        {"site": "a"},
        {"Site": ["a"]},
        {"site!": ["b", "c"]},
        {"level": 1},
        {"level": "1.0"},
        {"site!": "b", "level!": 3},
    ],
)
def test_where(where, write):
    table = pd.concat(
        TABLE.assign(site=site, level=i + 1, new=np.roll(TABLE["new"], i)) for i, site in enumerate("abc")
    )
    assert_errors(es.read(table, where=where))
    assert_errors(es.read(write(table.to_csv(index=False)), where=where))


@pytest.mark.parametrize("options", [{"drop": "olde"}, {"where": {"site": "a"}}, {"where": {"truth": "7"}}])
def test_a_choice_that_matches_nothing_is_an_error(options):
    with pytest.raises(es.EvalstatsError) as error:
        es.read(TABLE, **options)
    assert error.value.code != "bad_input"


def test_where_may_choose_the_training_rows():
    table = pd.concat([TABLE.assign(split="train"), TABLE.assign(split="test", new=TABLE["old"])])
    assert_errors(es.read(table, where={"split": "train"}))


def test_labels_translate_the_predictions_and_not_the_truth():
    shifted = TABLE.assign(old=(TABLE["old"] + 1) % 3, new=(TABLE["new"] + 1) % 3)
    assert_errors(es.read(shifted, labels={1: 0, 2: 1, 0: 2}))


def test_a_table_without_a_header(write):
    scores = es.read(write(WIDE.partition("\n")[2]), header_rows=0, columns={"fold": "1"}, metric="accuracy")
    assert values(scores) == {"2": FOREST, "3": KNN}


def test_a_pattern_gives_models_seeds_and_data_sets_and_finds_each_truth(tmp_path):
    parts = {"news": TABLE[:50], "mail": TABLE[50:]}
    for name, part in parts.items():
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "y.npy", part["truth"])
        for model in ERRORS:
            np.save(tmp_path / name / f"{model}_seed0.npy", part[model])
            np.save(tmp_path / name / f"{model}_seed1.npy", part["truth"])
    read = es.read(f"{tmp_path}/{{dataset}}/{{model}}_seed{{seed}}.npy", truth=f"{tmp_path}/{{dataset}}/y.npy")
    assert (read.design.kind, read.design.repeats, read.datasets) == ("seeds", 2, ["mail", "news"])
    for name, own in read.by_dataset().items():
        expected = {model: (parts[name][model] != parts[name]["truth"]).mean() / 2 for model in ERRORS}
        assert means(own, "error") == pytest.approx(expected)


def test_a_pattern_gives_models_and_folds_of_scores(write, tmp_path):
    for model, scores in CLEAN.items():
        for fold, score in enumerate(scores):
            write(f"accuracy\n{score}\n", f"{model}/{fold}.csv")
    scores = es.read(tmp_path / "{model}" / "{fold}.csv")
    assert (values(scores), scores.design.folds) == (CLEAN, 10)


def test_the_truths_file_may_match_the_models_pattern(tmp_path):
    for name in ("old", "new", "truth"):
        np.save(tmp_path / name, TABLE[name])
    assert_errors(es.read(tmp_path / "{model}.npy", truth=tmp_path / "truth.npy"))


def test_an_index_may_be_declared_the_id(write):
    indexed = TABLE.set_index("id").rename_axis(None)
    for source in (indexed, write(indexed.to_csv())):
        assert [*map(int, es.read(source, id="index").keys.row)] == TABLE["id"].tolist()


def test_a_folder_of_parquet_parts(tmp_path):
    for model in ERRORS:
        (tmp_path / model).mkdir()
        (tmp_path / model / "_SUCCESS").touch()
        own = TABLE[["id", "truth"]].assign(prediction=TABLE[model]).sample(frac=1, random_state=ord(model[0]))
        for number in range(3):
            own[number::3].to_parquet(tmp_path / model / f"part-{number}.snappy.parquet", index=False)
    assert_errors(es.read([tmp_path / model for model in ERRORS]))


def test_without_inference_only_what_is_declared_is_read():
    table = TABLE.assign(
        fold=TABLE.index % 5,
        day=pd.date_range("2024-01-01", periods=120),
        split=["train", "test"] * 60,
        patient_id=TABLE.index // 4,
        old_proba=0.5,
        third=TABLE["old"],
    )
    predictions = es.read(table, truth="truth", models=list(ERRORS), infer=False)
    assert_errors(predictions)
    assert (predictions.design, predictions.findings) == (es.read(TABLE).design, ())
    assert es.read(table, truth="truth", models="old", columns={"fold": "fold"}, infer=False).design.folds == 5
    with refused("no_predictions"):
        es.read(table, truth="truth", infer=False)


def test_without_inference_scores_have_no_keys_and_no_summaries():
    scores = es.read(FOLDS.assign(third=KNN), models=list(CLEAN), metric="accuracy", infer=False)
    assert (values(scores), scores.design.kind) == (CLEAN, "unknown")


def test_read_finds_the_kind():
    assert isinstance(es.read(FOLDS, metric="accuracy"), es.Scores)
    assert_errors(es.read(TABLE))
    items = es.read(TABLE[list(ERRORS)].ne(TABLE["truth"], axis=0), items=True, metric="error")
    assert means(items) == pytest.approx(ERRORS)


@pytest.mark.parametrize("form", ["arrays", "frame", "parquet", "csv"])
def test_a_threshold_labels_single_and_double_precision_alike(form, tmp_path):
    scores = np.tile([0.7, 0.69, 0.71, 0.2], 10)
    table = pd.DataFrame({"truth": np.tile([1, 0, 1, 0], 10), "single": scores.astype("f4"), "double": scores})
    source = {"arrays": {name: table[name].to_numpy() for name in table}, "frame": table}.get(form)
    if source is None:
        source = tmp_path / f"table.{form}"
        getattr(table, f"to_{form}")(source, index=False)
    assert means(es.read(source, threshold=0.7), "error") == {"single": 0, "double": 0}
