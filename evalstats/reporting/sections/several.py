"""Several results in one report: their names, and a table of them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from evalstats.core.errors import listing
from evalstats.core.numbers import MISSING, capital, level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.gate.decision import Decision
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Cell, Column, ReportTable
from evalstats.reporting.labels import check_place, ranking_scale, scale_of_check
from evalstats.reporting.sections import columns as col
from evalstats.reporting.selection import main_evidence

Judged = Comparison | Ranking | Decision
MOST_MODELS_ACROSS = 4


@dataclass(frozen=True)
class _Line:
    """What the table holds of one result."""

    metric: str
    cells: dict[str, Cell]  # by model, best first
    test: str = ""  # behind the bold type


def result_names(results: Sequence[Judged]) -> list[str]:
    """Each result by what sets it apart from the others."""
    names = [""] * len(results)
    for fact in (_data_name, _metric_label, _design, _model_names):
        values = [fact(result) for result in results]
        tells_more_apart = len(set(zip(names, values, strict=True))) > len(set(names))
        if not tells_more_apart:
            continue
        for place, value in enumerate(values):
            if not names[place]:  # the user's own names keep their case
                names[place] = value if fact in (_data_name, _model_names) else capital(value)
            elif value:
                names[place] += f", {value}"
    times = Counter(names)
    return [
        name if name and times[name] == 1 else f"Result {number}" + (f" ({name})" if name else "")
        for number, name in enumerate(names, start=1)
    ]


def combined_table(results: Sequence[Judged], names: Sequence[str]) -> ReportTable:
    decisions = [result for result in results if isinstance(result, Decision)]
    if len(decisions) == len(results):
        return _gates_table(decisions, names)
    lines = [_line(result) for result in results]
    models = list(dict.fromkeys(model for line in lines for model in line.cells))
    one_metric = len({line.metric for line in lines}) == 1
    if len(models) <= MOST_MODELS_ACROSS:
        rows = lines
        first = col.words("Result", names)
        scores = [
            Column(model, [line.cells.get(model, Cell(MISSING)) for line in lines], numeric=True) for model in models
        ]
    else:
        rows = [line for line in lines for _ in line.cells]
        first = col.runs_of("Result", [name for name, line in zip(names, lines, strict=True) for _ in line.cells])
        scores = [
            col.words("Model", [model for line in lines for model in line.cells]),
            Column("Mean", [cell for line in lines for cell in line.cells.values()], numeric=True),
        ]
    metrics = [] if one_metric else [col.words("Metric", [line.metric for line in rows])]
    levels = dict.fromkeys(level(result.alpha) for result in results if not isinstance(result, Decision))
    score = lines[0].metric if one_metric else "score"
    caption = f"Each model's {score}, with its {listing(levels, last='or')} confidence interval."
    caption += _bold_means(names, lines)
    if any(isinstance(result, Ranking) for result in results):
        caption += " In a ranking, the best has the best mean rank."
    return ReportTable("summary", caption, [first, *metrics, *scores])


def _bold_means(names: Sequence[str], lines: Sequence[_Line]) -> str:
    tests: dict[str, list[str]] = {}
    for name, line in zip(names, lines, strict=True):
        if line.test:
            tests.setdefault(line.test, []).append(name)
    if not tests:
        return ""
    by = listing(
        tests if len(tests) == 1 else (f"{test} ({listing(own, 3)})" for test, own in tests.items()), last="or"
    )
    return f" Bold: the best in each result, and those not significantly worse, by {by}."


def _line(result: Judged) -> _Line:
    if isinstance(result, Decision):
        check = result.checks.iloc[0]
        scale = scale_of_check(result, check)
        scores = {result.candidate: check["candidate_score"], result.baseline: check["baseline_score"]}
        cells = {model: Cell(scale.number(score), score * scale.factor) for model, score in scores.items() if model}
        return _Line(_metric_label(result) + scale.score_unit, cells)
    scale = scale_of(result) if isinstance(result, Comparison) else ranking_scale(result)
    bold = result.contenders if len(result.pairs) else []
    summary = result.summary.loc[result.order, ["mean", "ci_low", "ci_high"]]
    cells = {
        model: col.estimate(mean, low, high, scale, bold=model in bold)
        for model, mean, low, high in summary.itertuples()
    }
    return _Line(_metric_label(result) + scale.score_unit, cells, result.method.title if bold else "")


def _gates_table(decisions: Sequence[Decision], names: Sequence[str]) -> ReportTable:
    places, gains = [], []
    for decision in decisions:
        check = decision.deciding_check
        scale = scale_of_check(decision, check)
        floor = "" if pd.isna(check["floor"]) else " over its floor"
        places.append(f"{decision.metric_named(check['metric']).label}{floor}{scale.gap_unit} on {check_place(check)}")
        gains.append(col.estimate(check["gain"], check["low"], check["high"], scale, signed=True))
    columns = [
        col.words("Gate", names),
        col.words("Status", [decision.status for decision in decisions], bold=("fail",)),
        col.words("Deciding check", places),
        Column("Gain (one-sided bounds)", gains, numeric=True),
    ]
    return ReportTable("summary", "Each gate's outcome, and the check that decided it.", columns)


def _metric_label(result: Judged) -> str:
    return result.collection.metric.label if isinstance(result, Ranking) else main_evidence(result).metric.label


def _data_name(result: Judged) -> str:
    if isinstance(result, Ranking):
        return f"Ranking over {len(result.scores)} data sets"
    results = main_evidence(result).results
    name = results.name or next((path.stem for path in result.inputs), "")
    if isinstance(result, Decision):
        return f"Gate of {result.candidate}" + (f" on {name}" if name else "")
    return name


def _design(result: Judged) -> str:
    if isinstance(result, Ranking):
        return result.method.title.removeprefix("the ")
    return str(main_evidence(result).design)


def _model_names(result: Judged) -> str:
    if isinstance(result, Decision):
        return f"against {result.baseline}" if result.baseline else "alone"
    return listing(sorted(result.order), 2)
