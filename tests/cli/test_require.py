import json
from pathlib import Path

from tests.samples import noisy_scores


def test_a_floor_needs_no_baseline_and_is_kept_in_the_set_up_file(cli):
    noisy_scores(1000).to_csv("scores.csv", index=False)
    line = "gate scores.csv --truth truth --candidate new --require"
    assert [cli(f"{line} roc_auc={floor}")[0] for floor in (0.6, 0.999, 70)] == [0, 1, 2]
    assert cli(f"{line} roc_auc=0.6 --require brier=0.3 --save-config evalstats.toml")[0] == 0
    code, out, _ = cli("gate --json")
    assert (code, [check["floor"] for check in json.loads(out)["checks"]]) == (0, [0.6, 0.3])


def test_a_plan_for_a_floor(cli):
    noisy_scores(1000).to_csv("scores.csv", index=False)
    assert cli("plan scores.csv --truth truth --models new --require roc_auc=0.6 -o plan.json")[0] == 0
    plan = json.loads(Path("plan.json").read_text())
    assert plan["floor"] == 0.6 and plan["rows_low"] <= plan["rows"] < 1000
