"""From the study's results to the tables and the figure in the docs."""

import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from evalstats.reporting.plots.canvas import BLUE, GREY, ORANGE, RED
from tests.calibration import decisions_study, designs_study
from tests.calibration.cells import DEFAULT
from tests.calibration.rivals import FITS

HERE = Path(__file__).parent
DOCS = HERE.parent.parent / "docs"
RESULTS, GATE_RESULTS = HERE / "results.csv", HERE / "gate_results.csv"
CELL = ["design", "population", "rows"]
TITLES = {
    "default": "evalstats",
    "guarded_t": "Guarded t",
    "corrected_t": "Corrected t",
    "paired_t": "Paired t",
    "conservative_z": "Conservative Z",
    "nested_cv": "Nested cross-validation",
}
TARGET = 0.06
TRUTHS = ("mean", "fresh", "full_size", "fitted")


def by_cell(results):
    """A row per cell, metric and test, for its pairs and for its models' own scores. Rates are the worst of those."""
    worst = [*(f"miss_{truth}" for truth in TRUTHS), "wrong_mean", "wrong_fitted", "false_alarms", "size_findings"]
    grouped = results.assign(own=results["b"].fillna("") == "").groupby([*CELL, "metric", "test", "own"], sort=False)
    summary = {"samples": "min", **dict.fromkeys(worst, "max"), "width": "median", "power": "mean"}
    return grouped.agg(summary).reset_index()


def markdown(table):
    lines = [list(table), ["---"] * table.shape[1], *table.astype(str).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def percent(value):
    return "–" if pd.isna(value) else f"{value:.1%}"


def _misses(rates):
    return f"{rates.median():.1%} / {rates.max():.1%}" if rates.notna().any() else "–"


def _width(part):
    return f"{part['width'].median():.2f}"


def _on_target(part, column):
    """Cells in which no metric and no pair misses more often than the target."""
    worst = part.groupby(CELL)[column].max()
    return f"{(worst <= TARGET).sum()} of {len(worst)}"


def _pairs(results, test="default"):
    return results[(results["test"] == test) & ~results["own"]]


def _own(results, test="default"):
    return results[(results["test"] == test) & results["own"]]


def _headline(default):
    errors = default[default["metric"] == "error"]
    for test in ("default", "corrected_t", "paired_t"):
        part = _pairs(errors, test)
        yield {
            "Test": TITLES[test],
            "Misses, typical case": percent(part["miss_mean"].median()),
            "Misses, worst case": percent(part["miss_mean"].max()),
            f"Cases at {TARGET:.0%} or less": _on_target(part, "miss_mean"),
            "Width": _width(part),
        }


def _cells(default):
    for (_, population, rows), part in default.groupby(CELL, sort=False):
        errors = part[part["metric"] == "error"]
        ours, guard, worst = _pairs(errors), _pairs(errors, "guarded_t"), _pairs(part).nlargest(1, "miss_mean").iloc[0]
        yield {
            "Population": population,
            "Rows": f"{rows:,}",
            "Error: misses": percent(ours["miss_mean"].max()),
            "Width": _width(ours),
            "Without halves": percent(guard["miss_mean"].max()),
            "At full size": percent(ours["miss_full_size"].max()),
            "Lead said to change": percent(ours["size_findings"].max()),
            "Worst metric": f"{worst['miss_mean']:.1%} ({worst['metric']})",
        }


def _metrics(default):
    for metric, part in default.groupby("metric", sort=False):
        ours, guard = _pairs(part), _pairs(part, "guarded_t")
        yield {
            "Metric": metric,
            "Cells": len(ours),
            "Misses": _misses(ours["miss_mean"]),
            "Width": _width(ours),
            "Power": percent(ours["power"].mean()),
            "Guarded t: power": percent(guard["power"].mean()),
            "Own score: misses": _misses(_own(part)["miss_mean"]),
            "Own score: width": _width(_own(part)),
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
        part, column = _pairs(default, test), f"miss_{truth}"
        yield {
            "Claim": claim,
            "Error": _misses(part.loc[part["metric"] == "error", column]),
            "All metrics": _misses(part[column]),
            f"Cells at {TARGET:.0%} or less": _on_target(part, column),
            "Wrong winner": percent(part[f"wrong_{truth}"].max()) if f"wrong_{truth}" in part else "–",
            "Own score": _misses(_own(default, test)[column]),
        }


def _rivals(default):
    errors = default[default["metric"] == "error"]
    shared = errors.merge(errors.loc[errors["test"] == "nested_cv", CELL])
    for test, fits in ({"default": 125} | FITS | {"guarded_t": 25, "corrected_t": 25}).items():
        part = _pairs(shared, test)
        yield {
            "Test": TITLES[test],
            "Fits per model": fits,
            "Misses": _misses(part["miss_mean"]),
            "At full size": _misses(part["miss_full_size"]),
            "Width": _width(part),
            "Power": percent(part["power"].mean()),
        }


def _designs(others):
    for design, part in others.groupby("design", sort=False):
        ours = _pairs(part)
        yield {
            "Design": design,
            f"Cells at {TARGET:.0%} or less": _on_target(ours, "miss_fitted"),
            "Misses": _misses(ours["miss_fitted"]),
            "Width": _width(ours),
            "Own score": _misses(_own(part)["miss_fitted"]),
            "As a claim about the methods": _misses(ours["miss_mean"]),
            "Corrected t": _misses(_pairs(part, "corrected_t")["miss_mean"]),
        }


def _five_by_two(others):
    errors = others[(others["design"] == "5 × 2-fold") & (others["metric"] == "error")]
    for test in ("default", "corrected_t", "5x2cv_t", "5x2cv_f"):
        part = _pairs(errors, test)
        yield {
            "Test": TITLES.get("guarded_t" if test == "default" else test, f"`{test}`"),
            "False alarms": percent(part["false_alarms"].max()),
            "Misses": _misses(part["miss_mean"]),
            "Width": _width(part),
            "Power": percent(part["power"].mean()),
        }


def _test_set(fixed):
    for metric, part in fixed.groupby("metric", sort=False):
        yield {
            "Metric": metric,
            "Cells": len(_pairs(part)),
            "Misses": _misses(_pairs(part)["miss_fitted"]),
            "Width": _width(_pairs(part)),
            "Own score: misses": _misses(_own(part)["miss_fitted"]),
            "Own score: width": _width(_own(part)),
        }


def calibration_tables(results):
    default, others = results[results["design"] == DEFAULT], results[results["design"] != DEFAULT]
    tables = {
        "headline": _headline(default),
        "claims": _claims(default),
        "metrics": _metrics(default),
        "cells": _cells(default),
        "rivals": _rivals(default),
        "strategies": _designs(others),
        "five-by-two": _five_by_two(others),
        "test-set": _test_set(others[others["design"] == "one test set"]),
    }
    return {name: markdown(pd.DataFrame(rows)) for name, rows in tables.items()}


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
        "holds_best": "Contenders hold the best",
        "joint_miss": "Any joint interval misses",
        "picked_miss": "Picked interval misses",
        "plain_miss": "Winner's plain interval misses",
    }
    columns = {title: results[name].map(percent) for name, title in rates.items()}
    return markdown(pd.DataFrame({"Models": results["models"], "Contenders": results["contenders"].round(1)} | columns))


def planning_table(results):
    columns = {
        "Pilot": results["design"],
        "Metric": results["metric"],
        "Its size": [f"{size:,} {unit}" for size, unit in zip(results["pilot"], results["unit"], strict=True)],
        "Plans": results["samples"],
        "Typical plan": results["planned"].map("{:,}".format),
        "Power": results["power"].map(percent),
    }
    return markdown(pd.DataFrame(columns))


def pages():
    """Each page's text, with the current tables between its markers."""
    picking = {"picking": picking_table(pd.read_csv(decisions_study.PICKS))}
    for page, tables in (
        ("calibration.md", calibration_tables(pd.read_csv(RESULTS)) | designs_study.tables() | picking),
        ("planning.md", {"planned-power": planning_table(pd.read_csv(decisions_study.PLANS))}),
        ("gate.md", gate_tables(pd.read_csv(GATE_RESULTS))),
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
        width, misses = part["width"].clip(upper=3), 100 * part["miss_mean"]
        ax.plot(width, misses, marker, color=colour, markersize=3.5, alpha=0.7, label=TITLES[test])
    ax.axhline(5, color=GREY, linestyle="--", linewidth=1, label="5%, as promised")
    ax.set_yscale("function", functions=(lambda y: abs(y) ** 0.5, lambda y: y**2))
    ax.set(yticks=[0, 1, 5, 10, 20, 40, 60, 80], ylim=(0, 90), ylabel="Samples in which the 95% interval misses (%)")
    ax.set_xlabel("Width over the ideal width (capped at 3)")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    return ax.figure


def publish():
    for path, text in pages():
        path.write_text(text, "utf-8")
    figure(pd.read_csv(RESULTS)).savefig(DOCS / "images" / "calibration.png", dpi=130)
