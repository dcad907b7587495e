"""Checking where results go before the work, and sending them there after it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import check_writable, is_among, real_path, replace_all, writing

if TYPE_CHECKING:
    from evalstats.inference.result import Result

SAVED_RUN = ".evalstats"
TRIAL = "trial"  # the context's object while an offered command is tried
# Outputs that only one command can make.
_MADE_BY = {SAVED_RUN: "run", ".xml": "gate"}


def is_trial() -> bool:
    """Whether the command only runs to see if it works, and must leave no trace."""
    return click.get_current_context().obj == TRIAL


@dataclass(frozen=True)
class Outputs:
    """A command's output options."""

    outputs: Sequence[Path]
    as_json: bool
    title: str | None
    template_dir: str | None
    full: bool

    @classmethod
    def take(cls, flags: dict[str, Any], inputs: Sequence[Path]) -> Self:
        """Take the output options out of `flags`, and refuse a path that could not be written later."""
        from evalstats.reporting.report import check_report_path

        self = cls(**{name: flags.pop(name) for name in cls.__dataclass_fields__})
        command = click.get_current_context().command.name
        for path in self.outputs:
            suffix = path.suffix.lower()
            if _MADE_BY.get(suffix, command) != command:
                raise EvalstatsError(
                    f"Only evalstats {_MADE_BY[suffix]} writes {suffix} files. Use .html or .json.", code="bad_output"
                )
            if suffix == SAVED_RUN:
                check_writable(path, inputs)
            else:
                check_report_path(path, inputs)
        return self

    @property
    def saved_runs(self) -> list[Path]:
        return [path for path in self.outputs if path.suffix.lower() == SAVED_RUN]

    def deliver(self, *results: "Result", others: Mapping[Path, bytes] | None = None) -> None:
        """Print the results, and write all of their reports and the `others`, or none."""
        from evalstats.reporting.display import as_text
        from evalstats.reporting.formats.data import as_json
        from evalstats.reporting.report import render

        click.get_current_context().meta["delivered"] = results
        if is_trial():
            return
        many = len(results) > 1
        text = as_json(results, many) if self.as_json else as_text(*results)
        try:
            _print(text)
        finally:  # a closed pipe must not cost the reports of a long run
            files: dict[Path, bytes | None] = dict(others or {})
            for path in self.outputs:
                if path not in self.saved_runs:
                    files |= render(results if many else results[0], path, self.title, self.template_dir, self.full)
            replace_all(files)
        for path in [*self.outputs, *(others or ())]:
            _print(f"Wrote {path}", err=self.as_json)


def _print(text: str, err: bool = False) -> None:
    with writing("to standard error" if err else "to standard output"):
        click.echo(text, err=err)


def report_gate_error(arguments: Sequence[str], message: str) -> list[str]:
    """Replace each output of a gate with a report of its error, so that CI cannot publish an earlier verdict.

    Returns a sentence for each output that could not be replaced.
    """
    # The command line may be the error, so only these two options are parsed. Any other word may name an input.
    parser = click.Command(
        "gate",
        params=[
            click.Option(["-o", "--output"], multiple=True, type=Path),
            click.Option(["--title"], is_flag=False, flag_value=""),
        ],
        add_help_option=False,
    )
    context = parser.make_context(
        "gate", list(arguments), resilient_parsing=True, ignore_unknown_options=True, allow_extra_args=True
    )
    inputs = [Path(word) for word in context.args if _is_file(word)]
    problems = []
    for path in context.params["output"] or ():
        try:
            _replace_with_error(path, message, context.params["title"], inputs)
        except Exception as error:  # the other outputs must still be replaced
            if _is_file(path):
                problems.append(f"{path} is from an earlier run, and could not be replaced. {error}")
    return problems


def _replace_with_error(path: Path, message: str, title: str | None, inputs: list[Path]) -> None:
    from evalstats.reporting.error_report import is_gate_csv, report_error
    from evalstats.reporting.report import FORMATS

    suffix, real = path.suffix.lower(), real_path(path)
    if suffix not in FORMATS or is_among(path, inputs):
        return
    # In `-o old.csv new.csv`, the output's name was forgotten and old.csv is an input.
    if suffix == ".csv" and real.is_file() and not is_gate_csv(real):
        return
    try:
        report_error(message, path, title, inputs)
    except Exception:
        if suffix == ".tex":  # it may be the author's
            raise
        real.unlink(missing_ok=True)  # as on a full disk, where no report is better than an old one


def _is_file(word: str | Path) -> bool:
    with suppress(OSError, RuntimeError, ValueError):  # too long for a path, or ~ with an unknown user
        return real_path(word).is_file()
    return False
