"""What the user has declared, checked before anything is read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, Self

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.outcomes import Label
from evalstats.core.spelling import find_name
from evalstats.reading.schema import RUN_KEYS, Role
from evalstats.reading.tables.read import as_array, is_path
from evalstats.reading.tables.text import spell

Kind = Literal["scores", "predictions", "items", "runs"]

OWN_ARGUMENTS = (Role.ID, Role.GROUPS, Role.TIME, Role.WEIGHTS)  # the roles that have an argument of their name
ROLES: dict[Kind, tuple[Role, ...]] = {
    "scores": (*RUN_KEYS, Role.METRIC, Role.VALUE),
    "predictions": (*RUN_KEYS, *OWN_ARGUMENTS, Role.TRUTH, Role.PREDICTION, Role.SCORE, Role.CONFIDENCE),
    "items": (*RUN_KEYS, *OWN_ARGUMENTS, Role.SAMPLE, Role.METRIC, Role.VALUE),
    "runs": (),
}
_MOST_TRUTH_NAMES = 10
_TABLES: tuple[Kind, ...] = ("scores", "predictions", "items")
_ROWS: tuple[Kind, ...] = ("predictions", "items")
# The arguments that only some kinds of results take.
_ONLY_FOR: dict[str, tuple[Kind, ...]] = {
    "folds": ("scores",),
    **dict.fromkeys(["truth", "threshold", "separator", "labels", "unlabelled"], ("predictions",)),
    **dict.fromkeys(["dataset", "paired_seeds", "test_size", "drop", "use", "where", "tool"], _TABLES),
    "keep": _ROWS,
    "missing": _ROWS,
    "positive": ("predictions", "runs"),
    "higher_is_better": ("scores", "items"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The arguments of `read`, which explains them."""

    truth: Any = None  # a list of the names of columns and files, or an array
    columns: Mapping[Role, str] = field(default_factory=dict)  # "" says that no column has the role
    models: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    by: tuple[str, ...] = ()  # kept too, but they may still be keys
    drop: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    where: Mapping[str, list[str]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    unlabelled: str | None = None
    missing: str | None = None
    infer: bool = True
    tool: str | None = None
    metric: str | None = None
    higher_is_better: bool | None = None
    positive: Label | None = None
    threshold: float | Mapping[str, float] | None = None
    separator: str | None = None  # "" says that each cell is one class
    dataset: str | None = None
    folds: int | None = None
    test_size: float | None = None
    paired_seeds: bool = False
    header_rows: int = 1
    encoding: str = "utf-8"
    sheet: str | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        given = {name: value for name, value in arguments.items() if value is not None}
        for name in given.keys() - {each.name for each in fields(cls)} - set(OWN_ARGUMENTS):
            find_name("argument", name, [each.name for each in fields(cls)])
        columns = {
            Role(find_name("role", role, list(dict.fromkeys(ROLES["predictions"] + ROLES["items"])))): spell(name)
            for role, name in _mapping(given, "columns", "{'model': 'pipeline'}").items()
        }
        for role in OWN_ARGUMENTS:
            if not isinstance(name := given.pop(role, None), str | int | None):
                raise _wrong(role, "the name of a column. Put the values in the table, and name them")
            columns |= {} if name is None else {role: spell(name)}
        if not isinstance(given.get("separator", ""), str):
            raise _wrong("separator", "the text between the labels in a cell, such as ';'")
        where = _mapping(given, "where", "{'split': 'test'}")
        labels = _mapping(given, "labels", "{'1': 'Yes'}")
        tidy = {
            "truth": _truth(given.get("truth")),
            "columns": columns,
            "models": tuple(distinct_names(as_list(given.get("models")))),
            "keep": tuple(map(spell, as_list(given.get("keep")))),
            "by": tuple(map(spell, as_list(given.get("by")))),
            "drop": tuple(map(spell, as_list(given.get("drop")))),
            "use": tuple(map(spell, as_list(given.get("use")))),
            "where": {spell(name): [*map(spell, as_list(values))] for name, values in where.items()},
            "labels": {spell(predicted): spell(true) for predicted, true in labels.items()},
        }
        return cls(**given | tidy)

    def __post_init__(self) -> None:
        if self.higher_is_better not in (None, True, False):
            raise _wrong("higher_is_better", "True or False")
        if self.unlabelled not in (None, "drop", "random"):
            raise _wrong("unlabelled", f"'drop' or 'random', not {self.unlabelled!r}")
        if self.missing not in (None, "drop", "worst"):
            raise _wrong("missing", f"'drop' or 'worst', not {self.missing!r}")
        if self.missing == "worst" and self.unlabelled == "random":
            message = "missing='worst' (--missing worst) needs each row's truth, which unlabelled rows lack."
            raise EvalstatsError(message, code="bad_argument", offers=[{"missing": "drop"}])
        if not isinstance(self.metric, str | None):
            raise _wrong("metric", "the name of a metric")
        if self.folds is not None and not (isinstance(self.folds, Integral) and int(self.folds) >= 2):
            raise _wrong("folds", f"a whole number from 2 up, not {self.folds!r}")
        if self.test_size is not None and not (isinstance(self.test_size, Real) and 0 < float(self.test_size) < 1):
            raise _wrong("test_size", f"a share between 0 and 1, such as 0.25, not {self.test_size!r}")
        if not (isinstance(self.header_rows, Integral) and int(self.header_rows) >= 0):
            raise _wrong("header_rows", f"a whole number from 0 up, not {self.header_rows!r}")
        if self.folds and self.test_size:
            message = "Pass folds= (--folds) or test_size= (--test-size), not both."
            raise EvalstatsError(message, code="bad_argument", offers=[{"test_size": None}, {"folds": None}])

    def check_for(self, kind: Kind) -> None:
        """Refuse the arguments that do not apply to this kind of results, since they would silently do nothing."""
        default = Options()
        given = [name for name in _ONLY_FOR if _differs(getattr(self, name), getattr(default, name))]
        refused = [name for name in given if kind not in _ONLY_FOR[name]]
        roles = [role for role in self.columns if role not in ROLES[kind]]
        refused += dict.fromkeys(role if role in OWN_ARGUMENTS else "columns" for role in roles)
        if refused:
            names = [f"the role {role}" for role in roles if role not in OWN_ARGUMENTS]
            names += [_both_names(name) for name in refused if name != "columns"]
            raise EvalstatsError(
                f"{listing(names)} cannot apply to {'a saved run' if kind == 'runs' else f'a table of {kind}'}.",
                code="argument_does_not_apply",
                offers=[dict.fromkeys(map(str, refused))],
            )

    def infers(self, role: Role) -> bool:
        return self.infer and role not in self.columns


def _truth(truth: Any) -> Any:
    """A list of a few different texts names columns or files. Any other list holds the classes themselves."""
    if is_path(truth) or isinstance(truth, int):
        return [spell(truth)]
    if not isinstance(truth, list | tuple):
        return truth
    are_names = 0 < len(truth) <= _MOST_TRUTH_NAMES and all(map(is_path, truth)) and len(set(truth)) == len(truth)
    if not truth:
        return None
    return [*map(spell, truth)] if are_names else as_array(truth)


def as_list(names: Any) -> list[Any]:
    """An argument that takes one name or several."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def distinct_names(names: Iterable[object]) -> list[str]:
    spelled = [spell(name) for name in names]
    for name, count in Counter(spelled).items():
        if count > 1 or not name:
            message = f"The model name {name!r} is empty or used twice. Give each model its own name."
            raise EvalstatsError(message, code="repeated_model")
    return spelled


def _differs(value: object, default: object) -> bool:
    return value is not None if default is None else value != default


def _mapping(given: Mapping[str, Any], name: str, example: str) -> Mapping[Any, Any]:
    if not isinstance(value := given.get(name, {}), Mapping):
        raise _wrong(name, f"a mapping, such as {example}")
    return value


def _both_names(name: str) -> str:
    return f"{name}= (--{'label' if name == 'labels' else name.replace('_', '-')})"


def _wrong(name: str, takes: str) -> EvalstatsError:
    return EvalstatsError(f"{_both_names(name)} takes {takes}.", code="bad_argument")
