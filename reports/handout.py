"""A handout on evaluation strategies and the paired t-test: python reports/handout.py [FOLDER]

`evalstats run DATA --strategy all -o handout.pdf` writes the same kind of handout from the command line.
"""

import sys
from pathlib import Path

from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import evalstats as es

# The two sepal measurements alone leave the models enough errors to compare.
X, y = load_iris(return_X_y=True)
models = {"naive Bayes": GaussianNB(), "tree": DecisionTreeClassifier()}
strategies = [
    es.Resubstitution(),
    es.Holdout(repeats=10),
    es.KFold(10, halves=10),
    es.LeaveOneOut(),
    es.Bootstrap(),
]
runs = [es.evaluate(models, X[:, :2], y, strategy=each, name="iris sepals") for each in strategies]
comparisons = [es.compare(run) for run in runs]

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "reports/output")
for name in ("handout.html", "handout.pdf"):
    print(es.report(comparisons, folder / name))
