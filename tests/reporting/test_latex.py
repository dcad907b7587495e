import re
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import evalstats as es
from tests.core.errors import refused
from tests.reporting.designs import in_time, of_cancer, of_folds, sliced
from tests.reporting.studies import seeded_scores
from tests.samples import (
    FOREST,
    KNN,
    cancer,
    cancer_run,
    dataset_table,
    disagreeing,
    fold_scores,
    learners,
    noisy_scores,
    ranked,
)


@pytest.fixture(scope="module")
def compiled(program):
    """Runs pdflatex and bibtex, checks the logs, and returns the PDF's text without spaces; a form feed ends a page."""
    tools = {name: program(name) for name in ("pdflatex", "bibtex", "pdftotext", "pdffonts")}

    def compile_(path):
        def run(tool, *arguments):
            done = subprocess.run(
                [tools[tool], *arguments], cwd=path.parent, capture_output=True, errors="replace", check=False
            )
            assert done.returncode == 0, done.stdout[-2000:]
            return done.stdout

        typeset = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name)
        run(*typeset)
        assert "Warning" not in run("bibtex", path.stem)
        run(*typeset)
        assert not re.findall(r".*(?:Overfull|undefined references|multiply|too large).*", run(*typeset))
        assert "Type 3" not in run("pdffonts", f"{path.stem}.pdf")
        return re.sub(r"[^\S\f]", "", run("pdftotext", f"{path.stem}.pdf", "-"))

    return compile_


def test_the_whole_document_compiles_with_names_as_typed(awkward, compiled, tmp_path):
    text = compiled(es.report(list(awkward.values()), tmp_path / "appendix.tex", full=True))
    for name in [
        "C4.5+m",
        "k-NN(k=1)",
        "50%_data",
        "α-boost",
        "[base]",
        "_svmC=1&50%<b>$x$</b>",
        '=1+1#[k]{5}^~\\"ñ"|*',
    ]:
        assert name in text


@pytest.fixture(scope="module")
def two_appendices(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    names = [f"model_{number}_with_a_very_long_name_and_no_space_to_break_at_all" for number in range(12)]
    large = ranked(dataset_table(names, datasets=100, gap=0.004))
    es.report([large, awkward["ranking"]], folder / "results" / "many_sets.tex", full=True)
    es.report(of_cancer(), folder / "one2.tex", full=True)
    return folder


def needs_class(name, program):
    if not subprocess.run([program("kpsewhich"), f"{name}.cls"], capture_output=True, check=False).stdout:
        program(f"{name}.cls")  # skips, or fails where the tools are required


def test_the_example_paper_compiles_in_one_column_and_in_two(compiled, program, tmp_path, monkeypatch):
    needs_class("IEEEtran", program)
    monkeypatch.setattr(sys, "argv", ["paper", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[2] / "reports" / "paper.py"))
    for name in ("article", "ieee"):
        text = compiled(tmp_path / f"paper-{name}.tex")
        assert all(words in text for words in ("OOM", "Mainresults", "Ablation", "Nopretraining", "Publishedp"))
        assert not any(words in text for words in ("gbdt", "no_", "??")) and text.count("SVMfailedon") == 1


LONG = {
    "five methods with seeds": lambda: es.rank(seeded_scores(list("abcde")), rope=0.01, baseline="e"),
    "many data sets": lambda: ranked(dataset_table([f"model {number}" for number in range(12)], datasets=100)),
    "a run": of_cancer,
    "slices": sliced,
    "time": in_time,
}


@pytest.mark.parametrize("case", LONG)
def test_a_result_takes_at_most_three_pages(case, compiled, tmp_path):
    es.report(LONG[case](), tmp_path / "r.tex")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"""\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{r-body}
        \clearpage\bibliographystyle{plain}\bibliography{r-references}\end{document}"""
    )
    assert compiled(paper).partition("\fReferences")[0].count("\f") + 1 <= 3


@pytest.mark.parametrize("kind", ["{article}", "[conference]{IEEEtran}", "{llncs}"])
def test_two_bodies_go_into_one_paper(kind, two_appendices, compiled, program):
    name = re.search(r"{(\w+)}", kind)[1]
    needs_class(name, program)
    paper = two_appendices / f"{name}.tex"
    paper.write_text(
        rf"""\documentclass{kind}\usepackage{{booktabs,graphicx}}\input{{one2-macros}}
        \begin{{document}}Best: \oneTwoBestModel{{}} at \oneTwoBestMean, in Table~\ref{{one2:table:models}}.
        \input{{results/many_sets-body}}\input{{one2-body}}
        \bibliographystyle{{plain}}\bibliography{{results/many_sets-references,one2-references}}\end{{document}}"""
    )
    text, comparison = compiled(paper), of_cancer()
    assert f"Best:{comparison.order[0]}at{comparison.summary['mean'].min():.1%}" in text
    assert "set099" in text
    assert len(re.findall(r"\\bibitem{[^}]*holm1979}", paper.with_suffix(".bbl").read_text())) == 1
    labels = paper.with_suffix(".aux").read_text()
    floats = re.findall(r"newlabel{[^}]*:(table|figure):[^}]*}{{(\w+)}{(\d+)}", labels)
    assert len(floats) > 30
    for kind_of_float, number, page in floats:
        mention = re.search(rf"{kind_of_float.capitalize()}s?{number}(give|show|and|to)", text)
        if mention:  # of "Tables 3 to 6", which can fill many pages, the first
            assert abs(int(page) - (text.count("\f", 0, mention.start()) + 1)) <= 2, mention[0]


def test_a_list_reads_well_under_natbib(compiled, tmp_path):
    scores = seeded_scores()
    es.report([es.rank(scores, rope=0.05), es.rank(scores, rope=0.05, baseline="SVM")], tmp_path / "r.tex")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"""\documentclass{article}\usepackage{booktabs,graphicx}\usepackage[round]{natbib}\begin{document}
        \input{r-body}\bibliographystyle{plainnat}\bibliography{r-references}\end{document}"""
    )
    text = compiled(paper)
    assert "Holm’smethod(Holm,1979)" in text and "5trainingseeds" in text
    assert "1.1Result1" in text and "1.1.1Ranks" not in text and "1.2Result2" in text
    assert text.count("Analysedwith") == 1
    assert not re.search(r"(?<![\d.])[01]\.000", text)


def test_what_is_for_the_author_stands_in_comments(tmp_path):
    decision = es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005)
    printed, comments = printed_and_comments(decision, tmp_path)
    for words in ("Input: ", "looks=5"):
        assert words in comments and words not in printed
    assert "newly" not in printed and (tmp_path / "r-table-newly-wrong.tex").exists()


def test_latin_and_greek_letters_compile(compiled, tmp_path):
    names = ["Åßłøçőñ ğışřžđ", "ąþœ ά-Ωμέγα ΑΒ a--b"]
    text = compiled(
        es.report(es.compare(fold_scores(dict(zip(names, (FOREST, KNN), strict=True)))), tmp_path / "r.tex")
    )
    assert "Åßłøçőñ" in text and "a--b" in text


def test_another_script_is_an_error_that_names_it(tmp_path):
    with refused("latex_character") as caught:
        es.report(es.compare(fold_scores({"森林": FOREST, "knn": KNN})), tmp_path / "r.tex")
    assert "森林" in caught.value.message


def test_a_display_name_stands_in_for_another_script(compiled, tmp_path):
    ranking = ranked(dataset_table(["模型", "森林", "line\nbreak"], datasets=8))
    text = compiled(es.report(ranking, tmp_path / "r.tex", names={"模型": "Ours", "森林": "Forest"}))
    assert "Ours" in text and "Forest" in text
    assert "% mean rank 模型\n" in (tmp_path / "r-macros.tex").read_text("utf-8")


def test_the_missing_mean_of_a_failed_model_has_no_unit(tmp_path):
    scores = dataset_table().astype(object)
    scores.loc[scores.index[0], "a"] = "OOM"
    es.report(ranked(scores), tmp_path / "r.tex")
    assert r"{\rMeanA}{--}" in (tmp_path / "r-macros.tex").read_text("utf-8")


def test_how_a_column_was_read_is_for_the_author_alone(tmp_path):
    rows = [f"{name},{seed},0.{first}{seed}" for name, first in (("full", 9), ("bare", 8)) for seed in range(3)]
    (tmp_path / "runs.csv").write_text("\n".join(["variant,seed,accuracy", *rows]))
    es.report(es.compare(es.read_scores(tmp_path / "runs.csv")), tmp_path / "r.tex")
    comments, _, printed = (tmp_path / "r-body.tex").read_text("utf-8").partition(r"\section")
    assert "variant" in comments and "variant" not in printed


@pytest.mark.parametrize("name", ["r.tex", "r-references.bib", "r-body.tex", "r-files.txt"])
def test_the_authors_files_are_never_overwritten(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with refused("not_our_file"):
        es.report(of_folds(), tmp_path / "r.tex")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_report_replaces_its_own_files_until_they_are_edited(tmp_path):
    es.report(es.compare(fold_scores(), rope=0.01), tmp_path / "r.tex")
    es.report(of_folds(), tmp_path / "r.md")
    es.report(es.compare(fold_scores(), alpha=0.1), tmp_path / "r.tex")
    assert not list(tmp_path.glob("*rope*")) and list(tmp_path.glob("*.svg"))
    body = tmp_path / "r-body.tex"
    assert r"90\% confidence interval" in body.read_text()
    body.write_text(body.read_text() + "My own words.")
    with refused("not_our_file"):
        es.report(of_folds(), tmp_path / "r.tex")


def printed_and_comments(result, folder):
    es.report(result, folder / "r.tex")
    lines = (folder / "r-body.tex").read_text("utf-8").splitlines()
    return [" ".join(line for line in lines if line.startswith("%") == side) for side in (False, True)]


@pytest.mark.parametrize("level", ["detail", "assumption", "warning"])
def test_a_paper_prints_a_findings_statement_and_not_its_remedy(level, tmp_path):
    finding = es.Finding("made_up", "The rows were shuffled.", remedy="Sort them first.", level=level)
    comparison = es.compare(replace(fold_scores(), findings=(finding,)))
    printed, comments = printed_and_comments(comparison, tmp_path)
    assert finding.statement in printed and finding.remedy not in printed and finding.text in comments


def strategies_side_by_side():
    return [es.compare(cancer_run(strategy)) for strategy in (es.Resubstitution(), es.Holdout(), es.KFold(3))]


def with_duplicate_rows():
    X, y = (each.repeat(3, axis=0) for each in cancer(60))
    return es.compare(es.evaluate(learners(), X, y, strategy=es.KFold(3)))


WITH_ADVICE = {
    "inconclusive gate": lambda: es.gate(es.read_predictions(disagreeing(20, 22, 1000)), "new", "old", margin=0.005),
    "rare class": lambda: es.compare(es.read_predictions(noisy_scores(share=0.08), threshold=0.5), metric="error"),
    "scores of seeds": lambda: es.rank(seeded_scores()),
    "scores of folds": of_folds,
    "rows in time order": lambda: es.compare(cancer_run(es.Forward())),
    "duplicate rows": with_duplicate_rows,
    "strategies": strategies_side_by_side,
}


@pytest.mark.parametrize("case", WITH_ADVICE)
def test_a_paper_never_prints_advice_about_flags(case, tmp_path):
    results = WITH_ADVICE[case]()
    printed, _ = printed_and_comments(results, tmp_path)
    printed = printed.partition("{Provenance}")[0]  # the models' parameters are no advice
    # LaTeX gets "--" as "-\kern0pt{}-". An argument is a word with "=", and a command starts with "evalstats".
    assert not re.findall(r"\S*kern0pt\S*| [a-z][a-z_\\]+=\S*|\(evalstats \w+", printed)
