"""Missing rows and failed fits on the command line."""

import json
from pathlib import Path

import pandas as pd

MODELS = """from sklearn.naive_bayes import GaussianNB
MODELS = {"bayes": GaussianNB(), "smooth": GaussianNB(var_smoothing=1), "broken": GaussianNB(var_smoothing=-1)}
"""


def test_a_gate_offers_only_the_choice_that_its_candidate_cannot_gain_by(cli):
    table = pd.DataFrame({"truth": [0, 1] * 200, "old": [0, 1] * 180 + [1, 0] * 20, "new": [0, 1] * 199 + [None] * 2})
    table.to_csv("gaps.csv", index=False)
    code, _, errors = cli("compare gaps.csv")
    assert code == 2 and "--missing drop" in errors and "--missing worst" in errors
    gate = "gate gaps.csv --baseline old --candidate new --margin 0.01"
    code, _, errors = cli(gate)
    assert code == 2 and "--missing worst" in errors and "--missing drop" not in errors
    assert (cli(f"{gate} --missing drop")[0], cli(f"{gate} --missing worst")[0]) == (2, 0)


def test_a_recorded_failure_reaches_compare_and_rank(cli):
    Path("models.py").write_text(MODELS)
    for data in ("iris", "wine"):
        line = f"run {data} --models models.py:MODELS --folds 3 --jobs 1 -o {data}.evalstats"
        assert (cli(line)[0], cli(f"{line} --on-error record")[0]) == (2, 0)
    ranking, comparison = (
        json.loads(cli(f"{name} iris.evalstats wine.evalstats --json")[1]) for name in ("rank", "compare")
    )
    assert ranking["input"]["failures"] == {"iris": {"broken": "failed"}, "wine": {"broken": "failed"}}
    assert comparison["input"]["models"] == ["bayes", "smooth"]
