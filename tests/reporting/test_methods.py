"""A report describes the computation that ran."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

import evalstats as es
from tests.reporting import designs
from tests.samples import cancer_run


def by_region():
    return es.read_predictions(designs.answers().rename(columns={"region": "dataset"}))


def by_f1(rows):
    return es.compare(es.read_predictions(designs.answers(rows).drop(columns="region")), metric="f1")


# A result, the words that its report must hold, and those that it must not.
CASES = {
    "bootstrap": (lambda: by_f1(300), ["2,000 resamples", "the resolution"], ["jackknife"]),
    "jackknife": (lambda: by_f1(3000), ["jackknife t-test", "the resolution"], ["bootstrap"]),
    "seeds": (designs.over_seeds, ["crossed t-test of evalstats", "the resolution"], ["bootstrap"]),
    "tasks": (designs.over_tasks, ["paired proportions", "within each data set, where the test is McNemar"], []),
    "marks": (lambda: es.rank(by_region(), baseline="old"), ["Their test is McNemar", "have Wilson"], ["have t inter"]),
    "chosen": (lambda: es.compare(cancer_run(), test="paired_t"), ["default test is the"], []),
}


@pytest.mark.parametrize("case", CASES)
def test_the_appendix_names_what_ran(case, tmp_path):
    result, present, absent = CASES[case]
    es.report(result(), tmp_path / "report.tex", full=True)
    text = " ".join(" ".join(path.read_text() for path in tmp_path.rglob("*.tex")).split())
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []


def test_results_per_class_are_means_over_the_seeds(tmp_path):
    row = np.arange(200)
    truth, seeds = row % 2, [(row % 2) * (row < 40), row % 2 | (row < 180)]
    tables = [pd.DataFrame({"seed": seed, "id": row, "truth": truth, "net": own}) for seed, own in enumerate(seeds)]
    es.report(es.compare(es.read_predictions(pd.concat(tables))), tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text()
    expected = np.mean([precision_recall_fscore_support(truth, own)[:3] for own in seeds], axis=0)
    cells = "".join(text.split())
    assert all("|".join(f"{value:.3f}" for value in own) in cells for own in expected.T)
