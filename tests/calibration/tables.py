"""From the study's results to the tables and the figure in the docs."""

import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from evalstats.reporting.plots.canvas import BLUE, GREY, ORANGE, RED
from tests.calibration import (
    decisions_study,
    designs_study,
    floors_study,
    gate_study,
    labels_study,
    metrics_study,
    more_metrics_study,
    multilabel_study,
)
from tests.calibration.cells import DEFAULT
from tests.calibration.layout import coverage, markdown, percent, width
from tests.calibration.populations import HELD_OUT
from tests.calibration.rivals import FITS

HERE = Path(__file__).parent
DOCS = HERE.parent.parent / "docs"
RESULTS = HERE / "results.csv"
# Each has `main(samples)`, and `tables()` for docs/calibration.md.
STUDIES = (designs_study, metrics_study, more_metrics_study, multilabel_study, floors_study, labels_study)
CELL = ["design", "population", "rows"]
TITLES = {
    "default": "evalstats",
    "guarded_t": "Guarded t",
    "corrected_t": "Corrected t",
    "paired_t": "Paired t",
    "conservative_z": "Conservative Z",
    "nested_cv": "Nested cross-validation",
}
KINDS = {"ordinary": "Ordinary learners", "hard": "Hard cases"}
LEVELS = {"strict": "99.5% interval", "lower": "95% lower bound", "upper": "95% upper bound"}
OVER_PAIRS = {
    **dict.fromkeys(["samples", "mean", "fresh", "full_size", "fitted", *LEVELS], "min"),
    **dict.fromkeys(["no_interval", "wrong_winner", "false_alarms", "size_findings"], "max"),
    "width": "median",
    "power": "mean",
}


def by_cell(results):
    """A row per cell, metric, test and kind of pair, with the rates of its worst pair. Own scores are one kind."""
    return results.groupby([*CELL, "metric", "test", "kind"], sort=False).agg(OVER_PAIRS).reset_index()


def _pairs(results, test="default"):
    """A row per cell and metric, with the rates of its worst pair of either kind."""
    pairs = results[(results["test"] == test) & (results["kind"] != "own")]
    return pairs.groupby([*CELL, "metric"], sort=False).agg(OVER_PAIRS).reset_index()


def _own(results, test="default"):
    return results[(results["test"] == test) & (results["kind"] == "own")]


def _errors(results):
    return results[results["metric"] == "error"]


def _levels(part, truth):
    return {"95% interval": coverage(part[truth])} | {title: coverage(part[name]) for name, title in LEVELS.items()}


def _headline(default):
    for kind, learners in KINDS.items():
        for test in ("default", "corrected_t", "paired_t"):
            part = _pairs(_errors(default[default["kind"] == kind]), test)
            yield {
                "Learners": f"{learners} ({len(part)} cells)",
                "Test": TITLES[test],
                "Coverage, lowest to highest": f"{part['mean'].min():.1%} to {part['mean'].max():.1%}",
                "Median": percent(part["mean"].median()),
                "Width": width(part),
            }


def _by_level(default):
    for kind, learners in KINDS.items():
        pairs = _pairs(default[default["kind"] == kind])
        for metrics, part in pairs.groupby(pairs["metric"].where(pairs["metric"] == "error", "others")):
            yield {"Learners": learners, "Metric": metrics, **_levels(part, "mean")}


def _versions(default):
    held_out = default[default["population"].isin(HELD_OUT)]
    for kind, learners in KINDS.items():
        for test, version in (("default", 2), ("version_1", 1)):
            pairs = _pairs(held_out[held_out["kind"] == kind], test)
            part = _errors(pairs)
            yield {
                "Learners": f"{learners} ({len(part)} cells)",
                "Version": version,
                "95% interval": coverage(part["mean"]),
                "99.5% interval": coverage(part["strict"]),
                "Width": width(part),
                "Power": percent(part["power"].mean()),
                "Other metrics, 95% interval": coverage(pairs["mean"].drop(part.index)),
            }


def _cells(default):
    for (_, population, rows, kind), part in default.groupby([*CELL, "kind"], sort=False):
        if kind != "own":
            ours, worst = _pairs(_errors(part)).iloc[0], _pairs(part).nsmallest(1, "mean").iloc[0]
            yield {
                "Population": population + " *" * (population in HELD_OUT),
                "Rows": f"{rows:,}",
                "Learners": kind,
                "Samples": ours["samples"],
                "Coverage": percent(ours["mean"]),
                "Width": f"{ours['width']:.2f}",
                "Without halves": percent(_pairs(_errors(part), "guarded_t")["mean"].min()),
                "At full size": percent(ours["full_size"]),
                "Worst metric": f"{worst['mean']:.1%} ({worst['metric']})",
            }


def _metrics(default):
    for metric, part in default.groupby("metric", sort=False):
        ours = _pairs(part)
        yield {
            "Metric": metric,
            "Cells": len(ours),
            "95% interval": coverage(ours["mean"]),
            "99.5% interval": coverage(ours["strict"]),
            "Width": width(ours),
            "Power": percent(ours["power"].mean()),
            "Power without halves": percent(_pairs(part, "guarded_t")["power"].mean()),
            "Own score": coverage(_own(part)["mean"]),
            "Own score: width": width(_own(part)),
        }


def _claims(default):
    claims = {
        "Half-sample t: the methods": ("default", "mean"),
        "Half-sample t: the methods, scored on fresh rows": ("default", "fresh"),
        "Guarded t: models trained on these rows": ("guarded_t", "fitted"),
        "Not claimed: half-sample t, at full size": ("default", "full_size"),
        "Not claimed: guarded t, the methods": ("guarded_t", "mean"),
    }
    for claim, (test, truth) in claims.items():
        part, own = _pairs(default, test), _own(default, test)
        yield {
            "Claim": claim,
            "Error": coverage(_errors(part)[truth]),
            "All metrics": coverage(part[truth]),
            "Own score": coverage(own.loc[~own["metric"].str.startswith("recall_at"), truth]),
        }


def _rivals(default):
    errors = _errors(default)
    shared = errors.merge(errors.loc[errors["test"] == "nested_cv", CELL])
    for test, fits in ({"default": 125} | FITS | {"guarded_t": 25, "corrected_t": 25}).items():
        part = _pairs(shared, test)
        yield {
            "Test": TITLES[test],
            "Fits per model": fits,
            "Coverage": coverage(part["mean"]),
            "At full size": coverage(part["full_size"]),
            "Width": width(part),
            "Power": percent(part["power"].mean()),
        }


def _designs(others):
    for design, part in others.groupby("design", sort=False):
        ours = _pairs(part)
        yield {
            "Design": design,
            "Cells": ours.groupby(CELL).ngroups,
            **_levels(ours, "fitted"),
            "Width": width(ours),
            "Own score": coverage(_own(part)["fitted"]),
            "Corrected t": coverage(_pairs(part, "corrected_t")["fitted"]),
        }


def _five_by_two(others):
    errors = _errors(others[others["design"] == "5 × 2-fold"])
    for test in ("default", "corrected_t", "5x2cv_t", "5x2cv_f"):
        part = _pairs(errors, test)
        yield {
            "Test": TITLES.get("guarded_t" if test == "default" else test, f"`{test}`"),
            "False positives": percent(part["false_alarms"].max()),
            "Coverage": coverage(part["mean"]),
            "Width": width(part),
            "Power": percent(part["power"].mean()),
        }


def _test_set(fixed):
    for metric, part in fixed.groupby("metric", sort=False):
        yield {
            "Metric": metric,
            "Cells": len(_pairs(part)),
            **_levels(_pairs(part), "fitted"),
            "Width": width(_pairs(part)),
            "Own score": coverage(_own(part)["fitted"]),
            "Own score: width": width(_own(part)),
        }


def calibration_tables(results):
    default, fixed = (results[results["design"] == design] for design in (DEFAULT, "one test set"))
    others = results.drop([*default.index, *fixed.index])
    tables = {
        "headline": _headline(default),
        "levels": _by_level(default),
        "versions": _versions(default),
        "claims": _claims(default),
        "metrics": _metrics(default),
        "cells": _cells(default),
        "rivals": _rivals(default),
        "strategies": _designs(others),
        "five-by-two": _five_by_two(others),
        "test-set": _test_set(fixed),
    }
    return {name: markdown(rows) for name, rows in tables.items()}


def gate_tables(results):
    results = results.assign(
        both=[f"{ours:.1%} / {percent(plain)}" for ours, plain in results[["gate", "plain"]].values]
    )
    passes, failures, power, *hard = (part for _, part in results.groupby("question", sort=False))
    hard = pd.concat(hard).sort_index()
    hard["size"] = [f"{size:,}: {rate:.1%}" for size, rate in zip(hard["rows"], hard["gate"], strict=True)]
    hard = hard.groupby(["scenario", "metric", "question", "samples"], sort=False)["size"].agg("; ".join).reset_index()

    def spread(part, across, values):
        index = [key for key in ("scenario", "metric") if key != across]
        table = part.pivot_table(values, index, across, "first", sort=False).reset_index()
        return markdown(
            table.rename(
                columns=lambda name: (
                    f"{name:,} rows"
                    if across == "rows" and name not in index
                    else name.capitalize()
                    if name in index
                    else name
                )
            )
        )

    return {
        "false-passes": spread(passes, "rows", "both"),
        "false-failures": spread(failures, "metric", "both"),
        "rows-needed": spread(power, "metric", "both"),
        "hard-cases": markdown(hard.set_axis(["Scenario", "Metric", "Share of", "Samples", "By size"], axis=1)),
    }


def picking_table(results):
    rates = {
        "Contenders hold the best": results["holds_best"],
        "Simultaneous": 1 - results["joint_miss"],
        "Winner, adjusted for selection": 1 - results["picked_miss"],
        "Winner, unadjusted": 1 - results["plain_miss"],
    }
    columns = {title: rate.map(percent) for title, rate in rates.items()}
    return markdown({"Models": results["models"], "Contenders": results["contenders"].round(1)} | columns)


def planning_table(results):
    columns = {
        "Pilot": results["design"],
        "Metric": results["metric"],
        "Its size": [f"{size:,} {unit}" for size, unit in zip(results["pilot"], results["unit"], strict=True)],
        "Plans": results["samples"],
        "Typical plan": results["planned"].map("{:,}".format),
        "Power": results["power"].map(percent),
    }
    return markdown(columns)


def pages():
    """Each page's text, with the current tables between its markers."""
    picking = {"picking": picking_table(pd.read_csv(decisions_study.PICKS))}
    further = {name: table for study in STUDIES for name, table in study.tables().items()}
    further |= gate_tables(pd.read_csv(gate_study.RESULTS))
    for page, tables in (
        ("calibration.md", calibration_tables(pd.read_csv(RESULTS)) | further | picking),
        ("planning.md", {"planned-power": planning_table(pd.read_csv(decisions_study.PLANS))}),
    ):
        text = (DOCS / page).read_text("utf-8")
        for name, table in tables.items():
            text, found = re.subn(f"(<!-- table: {name} -->\n).*?(<!-- end -->)", rf"\1{table}\n\2", text, flags=re.S)
            assert found == 1, f"{page} has no place for the table {name}"
        yield DOCS / page, text


def figure(results):
    ax = Figure((7, 4), layout="constrained").add_subplot()
    for test, colour, marker in zip(("paired_t", "corrected_t", "default"), (RED, ORANGE, BLUE), "x^o", strict=True):
        part = _pairs(results[results["design"] == DEFAULT], test)
        ax.plot(part["width"].clip(upper=3), 100 * part["mean"], marker, color=colour, markersize=3.5, alpha=0.7)
    ax.axhline(95, color=GREY, linestyle="--", linewidth=1)
    ax.set_yscale("function", functions=(lambda y: -(abs(100.1 - y) ** 0.5), lambda y: 100.1 - y**2))
    ax.set(yticks=[20, 40, 60, 80, 90, 95, 99, 100], ylim=(0, 100.1), ylabel="Coverage of the 95% interval (%)")
    ax.set_xlabel("Width over the ideal width (capped at 3)")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend([TITLES["paired_t"], TITLES["corrected_t"], TITLES["default"], "95%"], frameon=False, loc="lower right")
    return ax.figure


def publish():
    for path, text in pages():
        path.write_text(text, "utf-8")
    figure(pd.read_csv(RESULTS)).savefig(DOCS / "images" / "calibration.png", dpi=130)
