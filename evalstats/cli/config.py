"""A command's options in a TOML file: --config reads them, and --save-config writes them."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from evalstats.core.errors import EvalstatsError, unknown
from evalstats.core.files import check_writable, replace_all

FILES = "files"  # the key of a command's one argument
_FOUND = ("evalstats.toml", "pyproject.toml")
_PATHS = {FILES, "output", "template-dir", "cache", "to-label"}
_PAIRS = {"column", "where", "label", "margin", "min-gain", "slice-margin", "require", "threshold"}  # take NAME=VALUE
_NUMBERS = _PAIRS - {"column", "where", "label"}
_ALTERNATIVES = [{"margin", "min-gain"}, {"folds", "test-size"}]
_NOT_SAVED = {"config", "save-config", "help"}
_HEAD = "# Keys are the long flags of evalstats, and flags that are typed win. Paths are relative to this file.\n"

Settings = dict[str, Any]


def options() -> list[click.Option]:
    """The two flags that every command has."""
    flags = {
        "--config": "Read options from this TOML file; flags that are typed win.",
        "--save-config": "Write this command's options as TOML, with the role of every column that was read.",
    }
    return [click.Option([flag], metavar="FILE", expose_value=False, help=text) for flag, text in flags.items()]


def with_config(group: click.Group, arguments: list[str]) -> tuple[list[str], EvalstatsError | None]:
    """The command line with the file's options in place of --config, and what is wrong with the file.

    Even a faulty file gives its outputs, so that a gate can replace them with a report of the error.
    """
    command = group.commands.get(arguments[0]) if arguments else None
    if command is None or {"-h", "--help"} & set(arguments):
        return arguments, None
    typed = typed_settings(command, arguments[1:])
    is_found = "config" not in typed
    if is_found and (command.name != "gate" or FILES in typed):
        return arguments, None
    try:
        path, settings = _find() if is_found else (Path(typed["config"]), _load(Path(typed["config"])))
    except EvalstatsError as error:
        return arguments, error
    own, overruled = _parameters(command), set(typed).union(*(keys for keys in _ALTERNATIVES if keys & set(typed)))
    problem = _first_problem(group, settings, path, is_found=is_found)
    words: list[str] = []
    for key, value in settings.items():
        if key in own and _key(own[key]) not in overruled and (problem is None or key in (FILES, "output", "title")):
            words += _as_words(own[key], key, _moved(key, value, path.parent, Path()))
    return [arguments[0], *words, *without_flag(arguments[1:], own["config"])], problem


def _key(parameter: click.Parameter) -> str:
    return parameter.opts[-1].removeprefix("--") if isinstance(parameter, click.Option) else FILES


def _parameters(command: click.Command) -> dict[str, click.Parameter]:
    opposites = {flag.removeprefix("--"): each for each in command.params for flag in each.secondary_opts}
    return {_key(each): each for each in command.params} | opposites


def typed_settings(command: click.Command, words: Sequence[str]) -> Settings:
    """The options as they were typed. A mistake among them is left for the command to report."""
    context = click.Context(command, resilient_parsing=True, ignore_unknown_options=True)
    given = command.make_parser(context).parse_args(list(words))[0]
    settings = {_key(each): given.get(str(each.name)) for each in command.params}
    settings = {key: value for key, value in settings.items() if isinstance(value, str | bool | list | tuple)}
    files = [file for file in _as_list(settings.pop(FILES, [])) if not file.startswith("-")]
    return ({FILES: files} if files else {}) | settings


def _find() -> tuple[Path, Settings]:
    for path in map(Path, _FOUND):
        if path.is_file() and (settings := _load(path)):
            return path, settings
    raise EvalstatsError(
        "Give the files to gate, or keep a set-up in evalstats.toml in this folder. --save-config writes one.",
        code="no_config",
    )


def _load(path: Path) -> Settings:
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise EvalstatsError(f"Cannot read {path} as TOML: {reason}. Correct it.", code="bad_config") from None
    if path.name == "pyproject.toml":
        settings = settings.get("tool", {}).get("evalstats", {})
    return {key.replace("_", "-"): value for key, value in settings.items()}


def _first_problem(group: click.Group, settings: Settings, path: Path, *, is_found: bool) -> EvalstatsError | None:
    """A key of another command is no mistake, so that `read` and `compare` can use a gate's file."""
    known = {key: each for command in group.commands.values() for key, each in _parameters(command).items()}
    for key, value in settings.items():
        if key not in known.keys() - _NOT_SAVED:
            hint = unknown("key", key, sorted(known.keys() - _NOT_SAVED)).message.partition(" Choose from")[0]
            return EvalstatsError(f"{path}: {hint} Keys are the long flags in --help.", code="bad_config")
        if getattr(known[key], "is_flag", False) != isinstance(value, bool):
            takes = "true or false" if not isinstance(value, bool) else "a value, not true or false"
            return EvalstatsError(f"{path}: {key} takes {takes}.", code="bad_config")
        if is_found and (key == "template-dir" or ".py:" in str(value)):
            return EvalstatsError(
                f"{path} names code in {key}, and a file that is found by itself never runs code. "
                f"If you trust it, pass --config {path}.",
                code="config_runs_code",
            )
    return None


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _moved(key: str, value: Any, folder: Path, to: Path) -> Any:
    """A value with its paths, which are relative to one folder, made relative to another."""

    def move(text: str) -> str:
        file, colon, name = text.rpartition(":") if ".py:" in text else (text, "", "")
        # The truth may be a column, and the data of `run` a bundled data set.
        is_file = (folder / file).exists() or bool(Path(file).suffix and (key == FILES or "{" in file))
        if not (colon or (is_file if key in (FILES, "truth") else key in _PATHS)):
            return text
        return Path(os.path.relpath(folder / Path(file).expanduser(), to)).as_posix() + colon + name

    if key not in (*_PATHS, "truth", "metric", "models"):
        return value
    return [move(str(each)) for each in _as_list(value)]


def _as_words(parameter: click.Parameter, key: str, value: Any) -> Iterator[str]:
    if isinstance(parameter, click.Argument):
        yield from map(str, _as_list(value))
    elif isinstance(value, bool):
        yield from parameter.opts[-1:] if value == (key == _key(parameter)) else parameter.secondary_opts[-1:]
    else:
        if isinstance(value, Mapping):
            value = [f"{name}={each}" for name, own in value.items() for each in _as_list(own)]
        values = _as_list(value) if parameter.multiple else [",".join(map(str, _as_list(value)))]
        yield from (word for each in values for word in (parameter.opts[-1], str(each)))


def without_flag(words: Sequence[str], option: click.Parameter) -> list[str]:
    names, takes_value = (*option.opts, *option.secondary_opts), not getattr(option, "is_flag", False)
    values = {position + 1 for position, word in enumerate(words) if word in names and takes_value}
    return [word for i, word in enumerate(words) if i not in values and word.partition("=")[0] not in names]


def check_target(typed: Settings) -> Path:
    """The file to save to. One that holds anything but a set-up, as pyproject.toml does, is never replaced."""
    path = Path(typed["save-config"])
    is_other = path.name == "pyproject.toml" or (path.is_file() and FILES not in _load(path))
    if path.suffix.lower() != ".toml" or is_other:
        message = f"--save-config writes a TOML file of its own, and cannot write {path}. Name it evalstats.toml."
        raise EvalstatsError(message, code="bad_output")
    check_writable(path, [])
    return path


def declarations(results: Any, command: click.Command) -> list[Settings]:
    """Ways to declare all that was inferred of some results, the fullest first."""
    schemas = getattr(getattr(results, "source", None), "schemas", ())
    if not schemas:
        return [{}]
    if tool := schemas[0].tool:
        declared: Settings = {"infer": False, "tool": tool}
        return [declared, declared | {"use": _used(schemas)}]
    declared = {"infer": False, "use": _used(schemas)}
    if command.name not in ("gate", "table"):  # a gate names its own, and in a table they would set the order
        declared["models"] = [name.replace(",", r"\,") for name in results.models]
    # Data sets stay inferred, because declaring them tells a gate to judge only their mean.
    roles = {str(role): header for role, header in results.source.inferred_roles().items() if role != "dataset"}
    own_flags = {role: roles.pop(role) for role in ("truth", "id", "time") if role in roles}
    columns = {role: roles[role] for role in roles if role not in ("logit", "decision", "probability")}
    # Only some of the models may have scores, or labels.
    choices = [{role: columns[role] for role in columns if role != lacking} for lacking in ("", "score", "prediction")]
    return [*(own_flags | ({"column": each} if each else {}) | declared for each in choices), declared]


def _used(schemas: Sequence[Any]) -> list[str]:
    return list(dict.fromkeys(header for schema in schemas for header in schema.used))


def save(
    command: click.Command, typed: Settings, choices: Sequence[Settings], works: Callable[[list[str]], bool]
) -> None:
    """Write the typed options with the first of the `choices` of declarations under which the command `works`."""
    import tomli_w

    path, own = Path(typed["save-config"]), _parameters(command)
    given = {key: _tidy(own[key], key, value) for key, value in typed.items() if key not in _NOT_SAVED}
    for declared in choices:
        settings = dict(given)
        for key, value in declared.items():
            settings[key] = value | settings.get(key, {}) if isinstance(value, dict) else settings.get(key, value)
        settings = {key: value for key, value in settings.items() if value != []}
        if "use" in settings:
            settings.pop("drop", None)  # a column that is left out anyway may go
        if works([word for key, value in settings.items() for word in _as_words(own[key], key, value)]):
            moved = {key: _moved(key, value, Path(), path.parent) for key, value in settings.items()}
            short = {k: v[0] if isinstance(v, list) and len(v) == 1 and k != FILES else v for k, v in moved.items()}
            return replace_all({path: (_HEAD + tomli_w.dumps(short)).encode()})
    raise EvalstatsError(
        f"{path} was not written: with only the columns that were read, the command gives another result. "
        "See evalstats read, and declare the roles that it shows as inferred.",
        code="cannot_pin",
    )


def _tidy(parameter: click.Parameter, key: str, value: Any) -> Any:
    """Numbers as numbers, and NAME=VALUE as a table."""
    if key in _PAIRS and all("=" in each for each in _as_list(value)):
        table: dict[str, list[Any]] = {}
        for name, _, each in (text.rpartition("=") if key in _NUMBERS else text.partition("=") for text in value):
            table.setdefault(name, []).append(float(each) if key in _NUMBERS else each)
        return {name: own[0] if len(own) == 1 else own for name, own in table.items()}
    if key in _NUMBERS:
        return float(_as_list(value)[0])
    return parameter.type(value) if parameter.type in (click.INT, click.FLOAT) else value
