"""The performance items of TRIPOD+AI for two risk models: python reports/clinical.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import evalstats as es

# Made-up patients stand in for your validation cohort: the outcome, and the risk that each model gave.
random, rows = np.random.default_rng(0), 3000
signs, marker = random.normal(size=(2, rows))
cohort = pd.DataFrame({"sex": random.choice(["female", "male"], rows), "site": random.choice(["A", "B", "C"], rows)})
cohort["event"] = random.random(rows) < expit(signs + 0.8 * marker - 1.6)
cohort["standard"], cohort["extended"] = expit(0.9 * signs - 1.4), expit(signs + 0.8 * marker - 1.6)

# The report has discrimination, calibration and net benefit with their intervals, and each subgroup and site.
predictions = es.read_predictions(cohort, truth="event", keep=["sex", "site"], threshold=0.2)
comparison = es.compare(predictions, metric="roc_auc", baseline="standard", by=["sex", "site"])
folder = Path(sys.argv[1] if len(sys.argv) > 1 else "reports/output")
for name in ("clinical.html", "clinical.pdf"):
    print(es.report(comparison, folder / name, title="Does a new marker help? (made-up data)", full=True))
