"""From the study's results to the tables and the figure in the docs."""

import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from evalstats.reporting.plots.style import BLUE, GREY, ORANGE, RED

HERE = Path(__file__).parent
DOCS = HERE.parent.parent / "docs"
RESULTS, GATE_RESULTS = HERE / "results.csv", HERE / "gate_results.csv"
CELL = ["design", "population", "rows"]
TESTS = {"paired_t": "Paired t", "corrected_t": "Corrected t", "default": "evalstats"}
RAND = ("visits", "frequent visits")
SINGLE = ("one test set", "one holdout")


def by_cell(results):
    """A row per cell, metric and test. `miss` is the worst of the cell's pairs, or of its models."""
    table = results.groupby([*CELL, "metric", "test"], sort=False).agg(
        samples=("samples", "min"),
        miss=("miss", "max"),
        width=("width", "median"),
        false_alarms=("false_alarms", "max"),
        power=("power", "mean"),
    )
    for rate in ("miss", "false_alarms", "power"):
        table[f"{rate}_se"] = (table[rate] * (1 - table[rate]) / table["samples"]) ** 0.5
    return table.reset_index()


def markdown(table):
    lines = [list(table), ["---"] * table.shape[1], *table.astype(str).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def percent(value):
    return "–" if pd.isna(value) else f"{value:.1%}"


def _misses(part, test):
    misses = part.loc[part["test"] == test, "miss"]
    return f"{misses.max():.1%} / {misses.median():.1%}" if len(misses) else "–"


def _summary(results, key, tests):
    rows = []
    for name, part in results.groupby(key, sort=False):
        others = part[~part["population"].isin(RAND)]
        rows.append(
            {
                key.capitalize(): name,
                "Cells": part.groupby(CELL).ngroups,
                **{title: _misses(part, test) for test, title in tests.items()},
                "Worst outside RAND": percent(others.loc[others["test"] == "default", "miss"].max()),
                "Width": f"{part.loc[part['test'] == 'default', 'width'].median():.2f}",
                "Own interval": _misses(part, "own"),
            }
        )
    return markdown(pd.DataFrame(rows))


def _trade_off(results):
    rows = []
    for (design, test), part in results[results["metric"] == "error"].groupby(["design", "test"], sort=False):
        if test != "own" and design in ("5 × 5-fold", "5 × 2-fold"):
            rates = {
                "False alarms": part["false_alarms"].max(),
                "Worst miss": part["miss"].max(),
                "Power": part["power"].mean(),
            }
            rates = {title: percent(rate) for title, rate in rates.items()}
            rows.append(
                {"Design": design, "Test": TESTS.get(test, test), **rates, "Width": f"{part['width'].median():.2f}"}
            )
    return markdown(pd.DataFrame(rows))


def calibration_tables(results):
    return {
        "designs": _summary(results, "design", TESTS),
        "metrics": _summary(results[results["design"] == "5 × 5-fold"], "metric", TESTS),
        "test-set": _summary(results[results["design"] == "one test set"], "metric", {"default": "evalstats"}),
        "trade-off": _trade_off(results),
    }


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
        "rows-needed": spread(power.assign(share=power["gate"].map(percent)), "metric", "share"),
        "hard-cases": markdown(hard.set_axis(["Scenario", "Metric", "Share of", "Samples", "By size"], axis=1)),
    }


def pages():
    """Each page's text, with the current tables between its markers."""
    for page, tables in (
        ("calibration.md", calibration_tables(pd.read_csv(RESULTS))),
        ("gate.md", gate_tables(pd.read_csv(GATE_RESULTS))),
    ):
        text = (DOCS / page).read_text("utf-8")
        for name, table in tables.items():
            text, found = re.subn(f"(<!-- table: {name} -->\n).*?(<!-- end -->)", rf"\1{table}\n\2", text, flags=re.S)
            assert found == 1, f"{page} has no place for the table {name}"
        yield DOCS / page, text


def figure(results):
    ax = Figure((7, 4), layout="constrained").add_subplot()
    resampled = results[~results["design"].isin(SINGLE)]
    for (test, title), colour, marker in zip(TESTS.items(), (RED, ORANGE, BLUE), "x^o", strict=True):
        part = resampled[resampled["test"] == test]
        ax.plot(
            part["width"].clip(upper=3),
            100 * part["miss"],
            marker,
            color=colour,
            markersize=3.5,
            alpha=0.7,
            label=title,
        )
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
