"""A list of results: a name for each, and one table of them all."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evalstats.core.errors import listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import MISSING, capital, level
from evalstats.inference.comparison import Comparison
from evalstats.inference.decision import Decision
from evalstats.inference.headline import scale_of
from evalstats.inference.ranking import Ranking
from evalstats.reporting.document import Cell, Column, Table
from evalstats.reporting.gate_units import scale_of_check
from evalstats.reporting.sections import columns as col
from evalstats.reporting.sections.gate_verdict import check_place
from evalstats.reporting.selection import ranking_scale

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
    facts: list[Callable[[Judged], str]] = [_data_name, _metric_label, _design, _model_names]
    words: list[list[str]] = [[] for _ in results]
    for fact in facts:
        values = [fact(result) for result in results]
        so_far = [tuple(own) for own in words]
        if len(set(zip(so_far, values, strict=True))) > len(set(so_far)):
            for own, value in zip(words, values, strict=True):
                if value:
                    own.append(value if own or fact in (_data_name, _model_names) else capital(value))
    names = [", ".join(own) for own in words]
    times = Counter(names)
    return [
        name if name and times[name] == 1 else f"Result {number}" + (f" ({name})" if name else "")
        for number, name in enumerate(names, start=1)
    ]


def combined_table(results: Sequence[Judged], names: Sequence[str]) -> Table:
    decisions = [result for result in results if isinstance(result, Decision)]
    if len(decisions) == len(results):
        return _gates_table(decisions, names)
    lines = [_line(result) for result in results]
    models = list(dict.fromkeys(model for line in lines for model in line.cells))
    one_metric = len({line.metric for line in lines}) == 1
    if len(models) <= MOST_MODELS_ACROSS:
        rows = list(zip(names, lines, strict=True))
        first = col.words("Result", names)
        scores = [
            Column(model, [line.cells.get(model, Cell(MISSING)) for line in lines], numeric=True) for model in models
        ]
    else:
        rows = [(name, line) for name, line in zip(names, lines, strict=True) for _ in line.cells]
        heads = [
            name if not place else ""
            for name, line in zip(names, lines, strict=True)
            for place in range(len(line.cells))
        ]
        first = Column("Result", [Cell(head, name) for head, (name, _) in zip(heads, rows, strict=True)])
        scores = [
            col.words("Model", [model for line in lines for model in line.cells]),
            Column("Mean", [cell for line in lines for cell in line.cells.values()], numeric=True),
        ]
    metrics = [] if one_metric else [col.words("Metric", [line.metric for _, line in rows])]
    levels = dict.fromkeys(level(result.alpha) for result in results if not isinstance(result, Decision))
    caption = (
        f"Each model's {lines[0].metric if one_metric else 'score'}, with its {listing(levels, last='or')} interval."
    )
    caption += _bold_means(names, lines)
    if any(isinstance(result, Ranking) for result in results):
        caption += " In a ranking, the best has the best mean rank."
    return Table("summary", caption, [first, *metrics, *scores])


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
    return f" Bold: the best in each result, and those not shown to be worse, by {by}."


def _line(result: Judged) -> _Line:
    if isinstance(result, Decision):
        check = result.checks.iloc[0]
        scale = scale_of_check(result, check["metric"], check["low"], check["high"], check["threshold"])
        scores = {result.candidate: check["candidate_score"], result.baseline: check["baseline_score"]}
        cells = {model: Cell(scale.number(score), score * scale.factor) for model, score in scores.items()}
        return _Line(_metric(result).label + scale.score_unit, cells)
    scale = scale_of(result) if isinstance(result, Comparison) else ranking_scale(result)
    bold = result.contenders if len(result.pairs) else []
    summary = result.summary.loc[result.order, ["mean", "ci_low", "ci_high"]]
    cells = {
        model: col.estimate(mean, low, high, scale, bold=model in bold)
        for model, mean, low, high in summary.itertuples()
    }
    return _Line(_metric(result).label + scale.score_unit, cells, result.method.title if bold else "")


def _gates_table(decisions: Sequence[Decision], names: Sequence[str]) -> Table:
    checks = [decision.deciding_check for decision in decisions]
    places, gains = [], []
    for decision, check in zip(decisions, checks, strict=True):
        scale = scale_of_check(decision, check["metric"], check["low"], check["high"], check["threshold"])
        places.append(f"{decision.metric_named(check['metric']).label}{scale.gap_unit} on {check_place(check)}")
        gains.append(col.estimate(check["gain"], check["low"], check["high"], scale, signed=True))
    columns = [
        col.words("Gate", names),
        col.words("Status", [decision.status for decision in decisions], bold=("fail",)),
        col.words("Deciding check", places),
        Column("Gain (one-sided bounds)", gains, numeric=True),
    ]
    return Table("summary", "Each gate's outcome, and the check that decided it.", columns)


def _metric(result: Judged) -> Metric:
    if isinstance(result, Ranking):
        return result.collection.metric
    return result.evidence.metric if isinstance(result, Comparison) else result.evidence[0].metric


def _metric_label(result: Judged) -> str:
    return _metric(result).label


def _data_name(result: Judged) -> str:
    if isinstance(result, Ranking):
        return f"Ranking over {len(result.scores)} data sets"
    results = result.evidence.results if isinstance(result, Comparison) else result.evidence[0].results
    name = results.name or next((path.stem for path in result.inputs), "")
    if isinstance(result, Decision):
        return f"Gate of {result.candidate}" + (f" on {name}" if name else "")
    return name


def _design(result: Judged) -> str:
    if isinstance(result, Ranking):
        return result.method.title.removeprefix("the ")
    return str(result.evidence.design if isinstance(result, Comparison) else result.evidence[0].design)


def _model_names(result: Judged) -> str:
    if isinstance(result, Decision):
        return f"against {result.baseline}"
    return listing(sorted(result.order), 2)
