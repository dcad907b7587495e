"""Telling a column that names the rows from one that says something about them."""

import re

import numpy as np

from evalstats.reading.tables.numbers import is_number, parse
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import Text, plain, words

_NAMES = {"index", "idx", "row", "rowid", "rowname", "rownames", "rownumber", "no", "nr", "#", "uid", "uuid", "key"}
_FILES = {"file", "filename", "filepath", "path", "imagepath"}
_INDIVIDUALS = "subject|subj|patient|participant|person|respondent|speaker|customer|cust|client|user|student|employee"
_RECORDS = "row|line|record|rec|case|sample|obs|observation|instance|serial|seq|account|order|invoice|ticket|id"
_NUMBER = "id|no|nr|nbr|num|number|idx|index|key|code|name"
_INDIVIDUAL = re.compile(f"({_INDIVIDUALS})({_NUMBER})?")
_RECORD = re.compile(f"({_RECORDS}|{_INDIVIDUALS})({_NUMBER})|unnamed0|identifier|mrn|ssn")
_CLUSTERS = (
    "group|cluster|block|session|visit|encounter|document|doc|passage|article|query|case|video|recording|slide|scan|"
    "study|site|hospital|clinic|center|centre|school|family|household|author|writer|device|conversation|dialogue"
)
_CLUSTER = re.compile(f"({_CLUSTERS})s?({_NUMBER})?")
_WORD_ENDING_IN_ID = re.compile(
    "(acid|lipid|fluid|liquid|solid|valid|paid|grid|hybrid|humid|rapid|covid|morbid|rigid|pyramid"
    "|thyroid|steroid|centroid|android|opioid|sigmoid|amyloid|flav[ao]noid|^aid|^bid|^kid|^mid)$"
)


def named_like_id(header: str) -> bool:
    """True for 'id', 'PassengerId', 'customerid' and 'row_num'; false for 'lipid' and 'education_num'."""
    name, parts = plain(header), words(header)
    if name in _NAMES | _FILES or _RECORD.fullmatch(name) or "id" in parts[:1] + parts[-1:]:
        return True
    return name.endswith("id") and not _WORD_ENDING_IN_ID.search(parts[-1])


def named_like_individual(header: str) -> bool:
    """True for 'subject' and 'patient_no': someone who may have several rows."""
    return bool(_INDIVIDUAL.fullmatch(plain(header)))


def named_like_cluster(header: str) -> bool:
    """True for 'hospital' and 'video_name': something that holds several rows. False for 'age_group'."""
    return bool(_CLUSTER.fullmatch(plain(header)))


def counts_rows(table: Table, header: str) -> bool:
    """Whole numbers without a gap or a repeat, in any order."""
    column = table.columns[header]
    if isinstance(column, Text) and (not column.unique or not is_number(column.at(0))):
        return False
    values = table.parsed(header).values
    return bool(np.ptp(values) == len(values) - 1 and values[0] % 1 == 0 and (np.diff(np.sort(values)) == 1).all())


def names_rows(table: Table, header: str) -> bool:
    """Text that is different in every row."""
    column = table.columns[header]
    return isinstance(column, Text) and column.unique and bool(parse(column.values[:100]).foreign.mean() > 0.5)
