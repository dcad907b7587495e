from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score, roc_auc_score

import evalstats as es
from tests.reporting.contents import figures
from tests.reporting.designs import in_time, of_cancer, over_tasks, sliced
from tests.samples import AWKWARD_NAMES, cancer_run, dataset_table, noisy_scores, ranked


def bars(ranking):
    """The diagram's bars, as (members, row). A member is the model whose stem its dot is on."""
    lines = es.plots.critical_difference(ranking).lines
    stems = [line.get_xdata()[1] for line in lines if len(line.get_xdata()) == 4 and line.get_label() != "_group"]
    assert len(set(stems)) == len(ranking.order)
    dots = [line for line in lines if line.get_label() == "_group"]
    return [([ranking.order[stems.index(x)] for x in line.get_xdata()], line.get_ydata()[0]) for line in dots]


def test_no_bar_is_drawn_when_all_pairs_differ():
    assert bars(ranked(dataset_table(datasets=2500, gap=0.1))) == []


def test_models_of_equal_rank_get_a_bar_that_can_be_seen():
    assert [members for members, _ in bars(ranked(dataset_table("ab", gap=0.1).assign(c=lambda t: t["b"])))] == [
        ["b", "c"]
    ]


def test_overlapping_groups_take_separate_rows():
    drawn = bars(ranking := ranked(dataset_table("abcdef", gap=0.008), test="nemenyi"))
    assert [members for members, _ in drawn] == ranking.groups and len(drawn) > 1
    assert all(row != other_row for (one, row), (other, other_row) in combinations(drawn, 2) if set(one) & set(other))


def test_a_group_that_is_not_contiguous_marks_only_its_members():
    seldom_far_ahead = np.repeat([0.95, 0.75], [7, 23])
    table = pd.DataFrame({"dataset": range(30), "a": 0.8, "b": 0.79, "c": seldom_far_ahead})
    ranking = ranked(table)
    assert ranking.order == ["a", "b", "c"]
    assert [members for members, _ in bars(ranking)] == [["a", "c"], ["b", "c"]]


def test_twenty_long_names_neither_overlap_nor_leave_the_figure():
    names = [f"{number} Wide MODEL with a Very Long Name and_some_long_choice={number}" for number in range(20)]
    ax = es.plots.critical_difference(ranked(dataset_table(names, gap=0.005), alpha=0.1))
    FigureCanvasAgg(ax.figure).draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert any("α = 0.1" in text.get_text() for text in ax.texts)


def test_names_appear_as_typed_in_figures(awkward, tmp_path):
    es.report(awkward["comparison"], tmp_path / "r.md", full=True)
    drawings = [path.read_text("utf-8") for path in tmp_path.glob("*.svg")]
    assert len(drawings) == len(figures(awkward["comparison"])) > 0
    assert all("_svm C=1 &amp; 50% &lt;b&gt;$x$&lt;/b&gt;" in drawing for drawing in drawings)
    table = noisy_scores().rename(columns={"old": AWKWARD_NAMES[0]})
    legend = es.plots.roc(es.compare(es.read_predictions(table))).get_legend()
    assert AWKWARD_NAMES[0] in [text.get_text().replace("\n", " ") for text in legend.get_texts()]


def test_the_areas_under_the_drawn_curves_are_the_metrics():
    table = noisy_scores(150)
    comparison = es.compare(es.read_predictions(table))
    for plot, metric in ((es.plots.roc, roc_auc_score), (es.plots.precision_recall, average_precision_score)):
        x, y = plot(comparison).lines[0].get_data()
        assert np.trapezoid(y, x) == pytest.approx(metric(table["truth"], table[comparison.order[0]]))


@pytest.fixture(scope="module")
def subjects(awkward):
    """For each plot, a result that it can draw."""
    holdout = es.compare(cancer_run(es.Holdout()), rope=0.01)
    of_rankings = ["critical_difference", "pair_matrix", "pair_scatter", "simplex", "performance_profile"]
    return {
        **dict.fromkeys(es.plots.__all__, holdout),
        **dict.fromkeys(of_rankings, awkward["ranking"]),
        "checks": awkward["decision"],
        "strategies": [holdout, of_cancer()],
        "iterations": of_cancer(),
        "slices": sliced(),
        "tasks": over_tasks(),
        "over_time": in_time(),
        "power": es.plan(cancer_run(), difference=0.02),
    }


@pytest.mark.parametrize("name", es.plots.__all__)
def test_each_plot_draws_on_the_axes_that_it_is_given(name, subjects):
    ax = Figure().add_subplot()
    assert getattr(es.plots, name)(subjects[name], ax=ax) is ax
    assert ax.has_data()


def test_untested_periods_have_plain_marks():
    marked = [line for line in es.plots.over_time(in_time()).lines if line.get_marker() != "None"]
    assert [(line.get_marker(), line.get_markerfacecolor()) for line in marked] == [("o", "white")]


def test_each_figure_is_drawn_once_for_all_formats(tmp_path, monkeypatch):
    comparisons = [es.compare(cancer_run(es.Holdout())), es.compare(cancer_run())]
    drawn, draw = [], Figure.draw
    monkeypatch.setattr(Figure, "draw", lambda figure, renderer: (drawn.append(figure), draw(figure, renderer)))
    for suffix in (".html", ".pdf", ".md"):
        es.report(comparisons, tmp_path / f"r{suffix}", full=True)
    assert len(drawn) == len(figures(comparisons))
