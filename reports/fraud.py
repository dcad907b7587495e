"""Should a new fraud model replace the one in use? python reports/fraud.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import evalstats as es

# Made-up payments stand in for a year of your logs. The candidate is sharper, except in one region.
random, rows = np.random.default_rng(0), 60_000
logs = pd.DataFrame({"date": random.choice(pd.date_range("2025-01-01", "2025-12-31"), rows)})
logs["region"] = random.choice(["Americas", "Europe", "Asia", "Oceania"], rows, p=[0.45, 0.3, 0.17, 0.08])
logs["amount"], logs["fraud"] = random.lognormal(4, 0.7, rows), random.random(rows) < 0.04
for model, skill in {"current": 2.0, "candidate": np.where(logs["region"] == "Oceania", 0.6, 2.5)}.items():
    logs[model] = expit(skill * random.normal(skill * (logs["fraud"] - 0.5)) - 3.2)

predictions = es.read_predictions(logs, truth="fraud", time="date", weights="amount", keep="region", threshold=0.1)
comparison = es.compare(predictions, metric="cost:1:10", by="region")  # a miss costs ten false alarms
print(comparison)
folder = Path(sys.argv[1] if len(sys.argv) > 1 else "reports/output")
print(es.report(comparison, folder / "fraud.html", title="Card fraud (made-up data)"))
