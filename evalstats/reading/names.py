"""Model names from file names."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike
from evalstats.reading.tables.read import is_path
from evalstats.reading.tables.text import spell

_SEED = re.compile(r"(.*?)(?:^|[\W_]+|(?<=[a-z0-9])(?=[SR]))(?i:seed|run)[\W_]*(\d+)(?![^\W_])(.*)")


def split_seed(name: str) -> tuple[str, str | None]:
    """'ours_seed1' as ('ours', '1'), and a name without a seed as (name, None)."""
    found = _SEED.fullmatch(name)
    if found is None:
        return name, None
    return (found[1] + found[3]).strip(" _-./()"), str(int(found[2]))


def name_files(paths: Sequence[PathLike]) -> tuple[list[str], str]:
    """Each file's stem without the suffix that all share, and that suffix. Equal stems keep their folders."""
    if not paths or not all(map(is_path, paths)):
        raise EvalstatsError("Pass a list of paths, one model each, or a mapping of model name to results.")
    files = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 - a link keeps the name that it was given
    for file, count in Counter(files).items():
        if count > 1:
            raise EvalstatsError(f"{file} is given {count} times. Give each model's file once.")
    stems = [spell(file.stem) for file in files]
    if len(set(stems)) < len(stems):
        root = os.path.commonpath(files)
        stems = [spell(file.relative_to(root).with_suffix("").as_posix()) for file in files]
    ends = (stems[0][i:] for i in range(len(stems[0]) + 1))
    shared = next(end for end in ends if all(stem.endswith(end) for stem in stems))
    # Whole words only, and no number on its own: 'v1.0' and 'v2.0' keep their ends.
    found = re.search(r"[-_ ./][^\W\d_].*", shared) if len(files) > 1 else None
    suffix = found[0] if found and found[0] not in stems else ""
    return distinct_names(stem.removesuffix(suffix) for stem in stems), suffix[1:]


def distinct_names(names: Iterable[object]) -> list[str]:
    spelled = [spell(name) for name in names]
    for name, count in Counter(spelled).items():
        if count > 1 or not name:
            raise EvalstatsError(f"The model name {name!r} is empty or used twice. Give each model its own name.")
    return spelled


def as_list(names: str | Iterable[str] | None) -> list[str]:
    """An argument that takes one name or several."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
