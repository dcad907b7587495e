"""A paper's main table as a block: its cells, its marks, and the caption that defines them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from evalstats.core.errors import counted, listing
from evalstats.core.metrics.metric import Metric
from evalstats.core.numbers import MISSING, Scale, capital, level
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.compare.headline import scale_of
from evalstats.inference.grid import Line, dataset_lines, metric_lines, summary_line
from evalstats.inference.pairs import is_adjusted
from evalstats.inference.rank.ranking import Ranking
from evalstats.reporting.document import Block, Cell, Column, ReportTable
from evalstats.reporting.labels import iteration_noun, ranking_scale, short_label
from evalstats.reporting.markup import Joined
from evalstats.reporting.sections.columns import page_wide

SUMMARIES = {"mean": "Mean", "rank": "Mean rank", "wins": "Wins"}
BEHIND_THE_BEST, BETTER, WORSE = "†", "○", "●"
_SUMMARY_DECIMALS = {"rank": 2, "wins": 0}


@dataclass(frozen=True)
class Style:
    """The arguments of `table`, checked."""

    models: Sequence[str]
    names: Mapping[str, str]
    decimals: int | None
    spread: str | None
    summary: Sequence[str]
    transpose: bool
    caption: str | None
    label: str | None

    def name(self, own: str, default: str | None = None) -> str:
        return self.names.get(own, default or own)

    def rounded(self, scale: Scale) -> Scale:
        return scale if self.decimals is None else replace(scale, decimals=self.decimals)


def of_ranking(ranking: Ranking, style: Style) -> ReportTable:
    """A row per data set, and then the summaries."""
    scale, metric = style.rounded(ranking_scale(ranking)), ranking.collection.metric
    lines = list(dataset_lines(ranking, style.spread == "ci"))
    summaries = [summary_line(ranking, kind, lines, style.models) for kind in style.summary]
    rows = [(style.name(line.name), _cells(line, scale, style, ranking.baseline)) for line in lines]
    for line in summaries:
        own = scale if line.name == "mean" else Scale(1, _SUMMARY_DECIMALS[line.name], percent=False)
        rows.append((SUMMARIES[line.name], _cells(line, own, style, ranking.baseline)))
    cells = [cell for _, row in rows for cell in row]

    lower = "" if metric.higher_is_better else "; lower is better"
    subject = Joined(style.name(metric.name, capital(metric.label)), f"{scale.score_unit} on each data set{lower}.")
    evidence = ranking.collection.by_dataset
    over = listing(dict.fromkeys(f"{iteration_noun(evidence[line.name])}s" for line in lines if line.sd), last="or")
    tests = []
    if titles := dict.fromkeys(line.test for line in lines if line.test):
        adjusted = "unadjusted" if ranking.baseline else "Holm-adjusted" if len(ranking.order) > 2 else ""
        tests.append(f"on a data set by {listing(titles, last='or')}" + (f" ({adjusted})" if adjusted else ""))
    if "rank" in style.summary:
        marked = any(cell.mark for cell in rows[len(lines) + style.summary.index("rank")][1])
        tests.append(f"over the data sets by {_test(ranking)}" + (", marked at the mean rank" if marked else ""))
    key = [
        f"the best value{_among(ranking, style)}.",
        *_marks_key(ranking, style, cells, ", and ".join(tests)),
        *_ranking_key(ranking, style),
    ]
    description = Joined(style.caption or subject, _spread_key(style, cells, over, ranking.alpha))
    table = _arranged("Data set", rows, style, models_across=not style.transpose)
    footer = 0 if style.transpose else len(summaries)
    return ReportTable("main", description, table, bold_means=Joined(*key), label=style.label, footer=footer)


def of_comparison(comparison: Comparison, style: Style) -> ReportTable:
    """A row per model, and a column per metric."""
    evidence, main = comparison.evidence, scale_of(comparison)
    rows = []
    for line in metric_lines(comparison, style.spread == "ci"):
        scale = style.rounded(_as_fine_as(main, line.metric))
        arrow = "↑" if line.metric.higher_is_better else "↓"
        title = Joined(style.name(line.name, capital(short_label(line.metric))), f"{scale.score_unit}\xa0{arrow}")
        rows.append((title, _cells(line, scale, style, comparison.baseline)))
    cells = [cell for _, row in rows for cell in row]

    name = evidence.results.name
    subject = Joined("Each model's scores", *([" on ", style.name(name)] if name else []), f" ({evidence.design}).")
    over = "data sets" if evidence.by_dataset else f"{iteration_noun(evidence)}s"
    test = f"by {_test(comparison)}" if comparison.test and len(comparison.pairs) else ""
    key = [f"the best value{_among(comparison, style)}.", *_marks_key(comparison, style, cells, test)]
    if test and len(rows) > 1:
        key += [" Only ", style.name(comparison.metric, evidence.metric.label), " was tested."]
    if texts := dict.fromkeys(cell.value for cell in cells if isinstance(cell.value, str)):
        key.append(f" {listing(texts, len(texts))}: the model gave no result.")
    if evidence.design.tests_on_training_rows:
        key.append(" The models were tested on their training rows.")
    if any(cell.text == MISSING for cell in cells):
        key.append(f" {MISSING}: not available.")
    arrows = {"↑: higher" if title.endswith("↑") else "↓: lower": None for title, _ in rows}
    directions = f" {'; '.join(f'{arrow} is better' for arrow in sorted(arrows))}."
    description = Joined(style.caption or subject, _spread_key(style, cells, over, comparison.alpha), directions)
    table = _arranged("Metric", rows, style, models_across=style.transpose)
    return ReportTable("main", description, table, bold_means=Joined(*key), label=style.label)


def on_paper(block: Block, width: int) -> Iterator[Block]:
    """A main table that is wider than `width` characters, in parts. Any other block as it is."""
    if not (isinstance(block, ReportTable) and block.key.endswith("main")):
        yield block
        return
    parts = [part.columns for part in page_wide("", "", block.columns[0], block.columns[1:], width)]
    yield replace(block, columns=parts[0])
    for number, columns in enumerate(parts[1:], start=2):
        caption = "Further columns of the table before, with the same marks."
        label = block.label and f"{block.label}-{number}"
        yield ReportTable(f"{block.key}-{number}", caption, columns, label=label, footer=block.footer)


def _as_fine_as(main: Scale, metric: Metric) -> Scale:
    """With as many digits as the chosen metric, whether or not both are in percent."""
    own = Scale.of(metric)
    return replace(own, decimals=max(main.decimals + 2 * (main.percent - own.percent), 1))


def _cells(line: Line, scale: Scale, style: Style, baseline: str | None) -> list[Cell]:
    best, cells = line.best(style.models), []
    for model in style.models:
        mark = ""
        if baseline is not None:
            mark = BETTER if (model, baseline) in line.wins else WORSE if (baseline, model) in line.wins else ""
        elif model not in best and best and all((winner, model) in line.wins for winner in best):
            mark = BEHIND_THE_BEST
        if model not in line.values:
            cells.append(Cell(line.failures.get(model, MISSING), line.failures.get(model)))
            continue
        after = ""
        if style.spread == "sd" and model in line.sd:
            after = f" ± {scale.number(line.sd[model])}"
        elif style.spread == "ci" and model in line.intervals:
            after = f" ({scale.interval(*line.intervals[model])})"
        value = line.values[model]
        cells.append(Cell(scale.number(value) + after, value * scale.factor, model in best, mark, after))
    return cells


def _arranged(corner: str, rows: Sequence[tuple[str, list[Cell]]], style: Style, models_across: bool) -> list[Column]:
    models, titles = [style.name(model) for model in style.models], [title for title, _ in rows]
    cells: Sequence[Sequence[Cell]] = [row for _, row in rows]
    if models_across:
        cells = list(zip(*cells, strict=True))
    corner, down, across = (corner, titles, models) if models_across else ("Model", models, titles)
    numbers = (Column(title, own, numeric=True, starred=True) for title, own in zip(across, cells, strict=True))
    return [Column(corner, [Cell(name) for name in down]), *numbers]


# The caption. An author's own replaces only its first sentence.


def _spread_key(style: Style, cells: Sequence[Cell], over: str, alpha: float) -> str:
    if not any(cell.interval for cell in cells):
        return ""
    if style.spread == "sd":
        return f" Mean ± standard deviation over {over}."
    return f" In parentheses: {level(alpha)} confidence intervals."


def _among(result: Comparison | Ranking, style: Style) -> str:
    return " of the models shown" if set(result.order) - set(style.models) else ""


def _test(result: Comparison | Ranking) -> str:
    adjustment = "–".join(map(capital, result.correction.split("_")))
    return result.method.title + (f" ({adjustment}-adjusted)" if is_adjusted(result) else "")


def _marks_key(result: Comparison | Ranking, style: Style, cells: Sequence[Cell], tests: str) -> list[str]:
    """Without a mark in the table, the reader still learns that bold type is no significant lead."""
    if not tests:
        return []
    rival = "the best" if result.baseline is None else style.name(result.baseline)
    if not any(cell.mark for cell in cells):
        differs = "is significantly worse than" if result.baseline is None else "differs significantly from"
        opening = f" No model {differs} "
    elif result.baseline is None:
        opening = f" {BEHIND_THE_BEST}: significantly worse than "
    else:
        opening = f" {BETTER} and {WORSE}: significantly better and worse than "
    return [opening, rival, f" at α = {result.alpha:g}, {tests}."]


def _ranking_key(ranking: Ranking, style: Style) -> Iterator[str]:
    failures = ranking.failures[list(style.models)].to_numpy().ravel()
    if texts := dict.fromkeys(text for text in failures if isinstance(text, str)):
        yield f" {listing(texts, len(texts))}: the model failed there, ranks last, and has no mean."
    if ranking.gaps[list(style.models)].to_numpy().any():
        yield f" {MISSING}: not run."
    if style.summary and len(ranking.ranked_on) < len(ranking.scores):
        datasets = counted(len(ranking.ranked_on), "data set")
        yield f" The summaries cover the {datasets} on which all models were run."
    if "rank" in style.summary and len(style.models) < len(ranking.order):
        yield f" Ranks are among all {len(ranking.order)} models."
    if "wins" in style.summary:
        yield " Wins: the data sets on which a model is best, alone or tied."
