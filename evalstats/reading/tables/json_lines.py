"""JSON Lines: an object per line."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from evalstats.core.errors import EvalstatsError
from evalstats.reading.tables.frames import read_frame
from evalstats.reading.tables.limits import check_cells
from evalstats.reading.tables.table import Table


def read_json_lines(name: str, text: str) -> Table:
    """The fields of a nested object become columns such as 'meta.topic'."""
    records = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
            if not isinstance(records[number], dict):
                raise EvalstatsError(
                    f"Line {number} of {name} is not a whole JSON object. Write one on each line.", code="bad_format"
                )
    check_cells(name, len(records), len({field for record in records.values() for field in record}))
    table = read_frame(name, pd.json_normalize(list(records.values())))
    return replace(table, lines=np.array(list(records))[table.lines - 1], unit="line")
