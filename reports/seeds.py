"""Methods trained elsewhere, under five seeds each: python reports/seeds.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np

import evalstats as es

# Made-up logits stand in for those that your training script saved: a row per test example, a column per class.
random = np.random.default_rng(0)
truth = random.integers(4, size=5000)
difficulty = random.normal(size=(5000, 4))
logits = {}
for method, skill in {"baseline": 2.0, "augmented": 2.25, "distilled": 2.05}.items():
    strengths = random.normal(skill, 0.05, size=5)
    noise = difficulty + random.normal(0, 0.5, size=(5, 5000, 4))
    logits[method] = {seed: strengths[seed] * np.eye(4)[truth] + noise[seed] for seed in range(5)}

comparison = es.compare(es.read_predictions(logits, truth=truth), metric="accuracy")
print(comparison)
folder = Path(sys.argv[1] if len(sys.argv) > 1 else "reports/output")
print(es.report(comparison, folder / "seeds.html", title="Three methods, five seeds (made-up data)"))
