"""Names such as 'ours_seed1' and 'ours_seed2', which are one method's runs and not rival models."""

import re
from collections import Counter
from dataclasses import replace

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.findings import Finding
from evalstats.reading.layouts.records import Records
from evalstats.reading.names import split_seed
from evalstats.reading.tables.text import quoted

_FOLD = re.compile(r"(.+?)[\W_]+fold[\W_]*(\d+)\)?", re.IGNORECASE)


def split_name(name: str) -> tuple[str, str | None, int]:
    """The method, the key and its number: ('ours', 'seed', 2). Any other name is a method's only run."""
    if found := _FOLD.fullmatch(name):
        return found[1], "fold", int(found[2])
    method, number = split_seed(name)
    if not method or number is None:
        return name, None, 0
    return method, "seed" if "seed" in name.casefold() else "repeat", int(number)


def with_named_seeds(records: Records, wanted: list[str]) -> Records:
    """Move the seed, fold or run from the models' names to a key, unless the user asked for them by those names."""
    parts = {name: split_name(name) for name in records.keys["model"].unique()}
    numbered = {name: part for name, part in parts.items() if part[1]}
    runs = Counter(method for method, _, _ in numbered.values())
    if max(runs.values(), default=0) < 2 or numbered.keys() & set(wanted):
        return records
    roles = {str(role) for _, role, _ in numbered.values()}
    if roles == {"repeat"} and len(runs) == 1 and len(numbered) == len(parts):
        return records  # 'results_run1' against 'results_run2'
    if len(roles) > 1 or roles & set(records.keys):
        raise EvalstatsError(
            f"The names {listing(quoted(numbered), 3)} number runs, and so does another key or name. Number the runs "
            "in one way; or, to compare them as rival models, list them in models= (--models)."
        )
    (role,) = roles
    least = min(number for _, _, number in numbered.values())
    keys = records.keys.copy()
    keys[role] = keys["model"].map({name: part[2] if part[1] else least for name, part in parts.items()})
    keys["model"] = keys["model"].map({name: part[0] for name, part in parts.items()})
    if "iteration" in keys and keys["iteration"].nunique() == 1:
        keys = keys.drop(columns="iteration")
    text = (
        f"Names such as {next(iter(numbered))!r} were read as the {role}s of {listing(quoted(runs))}. "
        "To compare them as rival models, list them in models= (--models)."
    )
    finding = Finding("runs_from_names", text, {"key": role, "models": list(runs)}, in_verdict=True)
    return replace(records, keys=keys, findings=(*records.findings, finding))
