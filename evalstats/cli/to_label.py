"""The file of `evalstats gate --to-label`."""

from pathlib import Path
from typing import TYPE_CHECKING

import evalstats as es
from evalstats.cli.outputs import Outputs
from evalstats.core.errors import EvalstatsError
from evalstats.core.files import check_writable, is_among, writing

if TYPE_CHECKING:
    from evalstats.inference.gate.decision import Decision


def next_rows_file(decision: "Decision", path: Path, outputs: Outputs) -> dict[Path, bytes]:
    """As many rows as would decide the gate, or else the usual number."""
    from evalstats.inference.gate.labelling import ROWS_TO_LABEL
    from evalstats.reporting.formats.data import to_csv

    if decision.baseline is None or path.suffix.lower() != ".csv" or is_among(path, outputs.outputs):
        message = "--to-label needs a --baseline, and the name of a .csv file that is no other output."
        raise EvalstatsError(message, code="bad_output")
    path = check_writable(path, decision.inputs)
    with writing(path):
        lines = path.read_bytes().splitlines() if path.is_file() else []
        if lines and (lines[0] != b"id" or any(b"," in line and b'"' not in line for line in lines)):
            message = f"{path} holds more than ids, and its labels would be lost. Choose another name for --to-label."
            raise EvalstatsError(message, code="output_has_labels")
    pair, rows = (decision.candidate, decision.baseline), decision.labels_needed or ROWS_TO_LABEL
    return {path: to_csv(es.rows_to_label(decision.evidence[0].results, *pair, rows))}
