"""A paper's main table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import pandas as pd

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.findings import Finding
from evalstats.core.numbers import MOST_DECIMALS
from evalstats.core.source import fingerprint
from evalstats.inference.arguments import find_model
from evalstats.inference.compare.comparison import Comparison
from evalstats.inference.grid import all_models
from evalstats.inference.rank.ranking import Ranking
from evalstats.inference.result import Result, repeatable
from evalstats.reporting import escaping
from evalstats.reporting.document import ReportTable
from evalstats.reporting.sections.main_table import SUMMARIES, Style, of_comparison, of_ranking
from evalstats.reporting.templating import Templates


@dataclass(frozen=True, eq=False, repr=False)
class Table(Result):
    """What `table` returns. `report` writes it, alone or in a list with other results.

    Attributes
    ----------
    caption : str
        The caption, which defines every mark.
    findings : tuple of Finding
        Those of the result that it shows.
    notes : tuple of str
        The findings' sentences.
    block : ReportTable
        The cells.
    result : Comparison or Ranking
        The result that it shows.

    Examples
    --------
    >>> scores = pd.DataFrame({"dataset": ["a", "b"], "old": [0.7, 0.8], "new": [0.75, 0.82]})
    >>> es.table(es.rank(es.read_scores(scores, metric="accuracy")), summary=()).caption
    'Accuracy (%) on each data set. Bold: the best value.'
    """

    block: ReportTable
    result: Comparison | Ranking
    findings: tuple[Finding, ...]

    @property
    def caption(self) -> str:
        return str(self.block.caption)

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.result.inputs

    def to_latex(self) -> str:
        r"""Give the table as a float, for a document that loads booktabs and graphicx.

        Returns
        -------
        str
            A ``table``, or a ``table*`` where it needs both columns of a two-column paper.

        Examples
        --------
        >>> scores = pd.DataFrame({"dataset": ["a", "b"], "old": [0.7, 0.8], "new": [0.75, 0.82]})
        >>> main = es.table(es.rank(es.read_scores(scores, metric="accuracy")), label="tab:main")
        >>> r"\label{tab:main}" in main.to_latex()
        True
        """
        from evalstats.reporting.formats.latex import tables_alone
        from evalstats.reporting.formats.request import Request

        # Two tables without labels must not get the same one.
        name = f"evalstats-{fingerprint([repr(self.block).encode()])[:6]}.tex"
        return tables_alone(Request([self], False, Path(name), None, None))

    def to_markdown(self) -> str:
        """Give the table as Markdown.

        Returns
        -------
        str
            The caption, and the table below it.

        Examples
        --------
        >>> scores = pd.DataFrame({"dataset": ["a", "b"], "old": [0.7, 0.8], "new": [0.75, 0.82]})
        >>> es.table(es.rank(es.read_scores(scores, metric="accuracy"))).to_markdown().splitlines()[4]
        '| a | **75.00** | 70.00 |'
        """
        return Templates(escaping.markdown).render("markdown/table.md.j2", block=self.block)

    def to_frame(self) -> pd.DataFrame:
        """Give the cells as they are printed.

        Returns
        -------
        DataFrame
            Each cell's text, with its mark. The numbers themselves are in the result, and in a ``.csv`` report.

        Examples
        --------
        >>> scores = pd.DataFrame({"dataset": ["a", "b"], "old": [0.7, 0.8], "new": [0.75, 0.82]})
        >>> es.table(es.rank(es.read_scores(scores, metric="accuracy"))).to_frame().loc["Mean", "new"]
        '78.50'
        """
        corner, *titles = (str(column.title) for column in self.block.columns)
        index = pd.Index([str(row[0].text) for row in self.block.rows], name=corner)
        texts = [[f"{cell.text} {cell.mark}".rstrip() for cell in row[1:]] for row in self.block.rows]
        return pd.DataFrame(texts, index, titles)

    def _contents(self) -> dict[str, object]:
        cells = [
            {"row": row[0].text, "column": column.title, "value": cell.value, "text": cell.text}
            | {"bold": cell.bold, "mark": cell.mark}
            for row in self.block.rows
            for column, cell in zip(self.block.columns[1:], row[1:], strict=True)
        ]
        return {"caption": self.caption, "cells": cells}

    def __repr__(self) -> str:
        return str(self)


@repeatable
def table(
    result: Comparison | Ranking,
    *,
    models: Sequence[str] | None = None,
    names: Mapping[str, str] | None = None,
    decimals: int | None = None,
    spread: str | None = "sd",
    summary: str | Sequence[str] | None = ("mean", "rank"),
    transpose: bool = False,
    caption: str | None = None,
    label: str | None = None,
) -> Table:
    """Make a paper's main table: data sets by models for a ranking, and models by metrics for a comparison.

    Bold type marks the best value and never depends on a test. Significant differences get marks of their own.

    Parameters
    ----------
    result : Ranking or Comparison
        What `rank` or `compare` returned.
    models : list of str, optional
        The models to show, in order. By default any baseline, and then all others from the best down.
    names : mapping of str to str or Latex, optional
        Display names for models, data sets and metrics. It may hold names that this table lacks.
    decimals : int, optional
        Of the scores. By default, as in the result's report.
    spread : {"sd", "ci", None}, default "sd"
        What follows each score that has one: its standard deviation over folds or seeds, or its confidence interval.
    summary : list of {"mean", "rank", "wins"}, default ("mean", "rank")
        The rows below a ranking's data sets.
    transpose : bool, default False
        Swap rows and columns.
    caption : str or Latex, optional
        The start of the caption. The sentences that define the marks follow it.
    label : str, optional
        The table's LaTeX label.

    Returns
    -------
    Table
        It has `to_latex`, `to_markdown` and `to_frame`, and `report` writes it.

    Examples
    --------
    >>> scores = pd.DataFrame({"dataset": ["a", "b"], "knn": [0.7, 0.8], "new": [0.75, 0.82]})
    >>> ranking = es.rank(es.read_scores(scores, metric="accuracy"))
    >>> es.table(ranking, names={"knn": es.Latex("$k$-NN", text="k-NN")}, decimals=1).to_frame().columns.tolist()
    ['new', 'k-NN']
    """
    if not isinstance(result, Comparison | Ranking):
        raise EvalstatsError("A table needs what compare or rank returns.", code="not_a_result")
    if spread not in ("sd", "ci", None):
        raise unknown("spread", spread, ["sd", "ci"], "spread")
    summary = _listed(summary or ())
    for kind in summary:
        if kind not in SUMMARIES:
            raise unknown("summary", kind, SUMMARIES)
    if decimals is not None and not (isinstance(decimals, Integral) and 0 <= decimals <= MOST_DECIMALS):
        raise _bad(f"decimals= (--decimals) is {decimals!r}. Give a whole number from 0 to {MOST_DECIMALS}.")
    if label is not None and not re.fullmatch(r"[A-Za-z0-9:._/+-]+", label):
        raise _bad(f"label= (--label) is {label!r}. Use letters, digits and :._/+-, as in tab:main.")
    names = {} if names is None else names
    if not (isinstance(names, Mapping) and all(isinstance(name, str) for name in names.values())):
        raise _bad("names= must map each name to a string, as in {'knn': 'k-NN'}.")
    known = all_models(result)
    shown = [find_model(model, known) for model in _listed(models or ())]
    shown = list(dict.fromkeys(shown)) or sorted(known, key=lambda model: model != result.baseline)
    style = Style(shown, names, decimals, spread, summary, transpose, caption, label)
    block = of_ranking(result, style) if isinstance(result, Ranking) else of_comparison(result, style)
    return Table(block, result, result.findings)


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _bad(message: str) -> EvalstatsError:
    return EvalstatsError(message, code="bad_argument")
