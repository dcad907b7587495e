"""A whole paper, with a main table, an ablation, a failed method and an appendix: python reports/paper.py [FOLDER]

It writes paper-article.tex and paper-ieee.tex. Run pdflatex on either, then bibtex, then pdflatex twice.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import evalstats as es

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "reports/output")

# Made-up accuracies of five methods on ten data sets, under five seeds. The kernel method runs out of memory twice.
random = np.random.default_rng(3)
datasets = ["credit", "churn", "letters", "moons", "pulsars", "sensors", "sonar", "spam", "tumours", "vowels"]
shortfalls = {"ours": 0, "gbdt": 0.008, "rf": 0.022, "svm": 0.03, "knn": 0.055}
rows = []
for dataset, level in zip(datasets, random.uniform(0.78, 0.95, len(datasets)), strict=True):
    for model, shortfall in shortfalls.items():
        scores = level - shortfall + random.normal(0, 0.008) + random.normal(0, 0.004, 5)
        failed = model == "svm" and dataset in ("letters", "sensors")
        rows += [(dataset, model, seed, "OOM" if failed else f"{score:.4f}") for seed, score in enumerate(scores)]
ranking = es.rank(es.read_scores(pd.DataFrame(rows, columns=["dataset", "model", "seed", "accuracy"])))

# The ablation has each variant's prediction for 3,000 test rows, under five seeds.
truth, hardness = random.integers(2, size=3000), random.normal(size=3000)
answers = [
    pd.DataFrame({"id": range(3000), "truth": truth, "model": model, "seed": seed}).assign(
        prediction=truth ^ (skill + random.normal(0, 0.01) + hardness + random.normal(0, 0.4, 3000) < 0)
    )
    for model, skill in {"ours": 1.3, "no_dropout": 1.28, "no_pretraining": 1.15, "no_attention": 1.05}.items()
    for seed in range(5)
]
ablation = es.compare(es.read_predictions(pd.concat(answers, ignore_index=True)), metric="accuracy", baseline="ours")

names = {
    "ours": "Ours",
    "gbdt": "GBDT",
    "rf": "Random forest",
    "svm": "SVM",
    "knn": es.Latex("$k$-NN", text="k-NN"),
    "no_dropout": "No dropout",
    "no_pretraining": "No pretraining",
    "no_attention": "No attention",
}
es.report(es.table(ranking, names=names, decimals=1, label="tab:main"), folder / "main-table.tex")
caption = "The ablation: each variant lacks one component."
es.report(es.table(ablation, names=names, caption=caption, label="tab:ablation"), folder / "ablation-table.tex")
sections = {"Main results": ranking, "Ablation": ablation}
es.report(sections, folder / "details.tex", title="Statistical details", names=names)
es.report(sections, folder / "paper.html", title="Statistical details", names=names)

PAPER = r"""\documentclass%s
\usepackage{booktabs,graphicx}
\input{details-macros}
\title{An Example Paper with Made-up Results}
\author{}
\date{}
\begin{document}
\maketitle
\section{Experiments}
Table~\ref{tab:main} compares five methods on \detailsMainResultsDatasets{} data sets.
\detailsMainResultsBestModel{} has the best mean rank, \detailsMainResultsBestMeanRank{}.
Table~\ref{tab:ablation} shows what each component adds to its accuracy of \detailsAblationMeanOurs{}.
The appendix has the tests.
\input{main-table}
\input{ablation-table}
%s
\input{details-body}
\bibliographystyle{plain}
\bibliography{details-references}
\end{document}
"""
for name, parts in {"article": ("{article}", r"\appendix"), "ieee": ("[conference]{IEEEtran}", r"\appendices")}.items():
    path = folder / f"paper-{name}.tex"
    path.write_text(PAPER % parts)
    print(path)
