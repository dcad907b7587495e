"""From format 1 to format 2."""

from typing import Any

from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD


def migrate(manifest: dict[str, Any]) -> dict[str, Any]:
    refits = {}
    if splits := manifest["extra_splits"]:
        name = FIVE_FOLD if manifest["design"]["kind"] == "loo" else ALL_ROWS
        refits[name] = {"splits": splits, "repeat": None, "outputs": [model["extra"] for model in manifest["models"]]}
    custom = [metric for metric in manifest["metrics"] if not isinstance(metric, str)]
    return {
        **manifest,
        **dict.fromkeys(["weights", "group_names", "time", "repeat", "fold"]),
        "kept": [],
        "findings": [{"code": "saved_note", "text": note} for note in manifest["notes"]],
        "refits": refits,
        "measurements": {metric["name"]: list(map(_measurement, metric.pop("measured"))) for metric in custom},
    }


def _measurement(old: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: old[name] for name in ("values", "influence", "shifts", "scatter", "resamples")},
        "resolution": old["step"],
        "design_effect": old["together"],
        "refit_values": {} if old["five_fold"] is None else {FIVE_FOLD: old["five_fold"]},
    }
