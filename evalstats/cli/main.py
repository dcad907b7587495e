"""The `evalstats` command. Heavy libraries load inside each command, so that --help is quick."""

import gc
import io
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import click

from evalstats.cli import config
from evalstats.cli.analyses import compare, plan, rank
from evalstats.cli.gate import gate
from evalstats.cli.offers import working_commands
from evalstats.cli.outputs import TRIAL, report_gate_error
from evalstats.cli.read import read
from evalstats.cli.run import run
from evalstats.cli.table import table
from evalstats.core.errors import EvalstatsError
from evalstats.core.files import DISK_FULL, parsed_once

ERROR = 2


@click.group(
    commands=[run, compare, rank, gate, plan, table, read], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="evalstats-classifiers")
def command() -> None:
    """Is this classifier really better?

    Exit codes: 0 done or pass, 1 gate failed, 2 any error, 3 gate inconclusive.
    """


def script() -> int:
    """The entry point of a process of its own."""
    status = main()
    gc.freeze()  # or Python's last garbage collection takes a sixth of a short command's time
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code. No error may exit with 1, which means that a gate failed."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    with parsed_once():
        return _run(arguments)


def _invoke(arguments: list[str], mode: str | None = None) -> tuple[int, dict[str, Any]]:
    """The exit code, and what the command read and delivered."""
    with command.make_context("evalstats", arguments.copy(), obj=mode) as context:
        return command.invoke(context) or 0, context.meta


def _invoke_and_save(arguments: list[str]) -> int:
    own = command.commands.get(arguments[0]) if arguments else None
    typed = config.typed_settings(own, arguments[1:]) if own else {}
    if own is None or "save-config" not in typed:
        return _invoke(arguments)[0]
    config.check_target(typed)
    status, made = _invoke(arguments)

    def works(words: list[str]) -> bool:
        with suppress(EvalstatsError):
            return _numbers(_invoke([arguments[0], *words], TRIAL)[1]) == _numbers(made)
        return False

    results = made.get("read")
    config.save(own, typed, config.declarations(results, own), works if results is not None else lambda words: True)
    click.echo(f"Wrote {typed['save-config']}", err=True)
    return status


def _numbers(made: dict[str, Any]) -> list[dict[str, Any]]:
    """The results, without what they say of how their input was read."""
    results = [each.to_dict() for each in made.get("delivered", ())]
    return [{key: each[key] for key in each.keys() - {"findings", "notes", "input"}} for each in results]


def _run(arguments: list[str]) -> int:
    try:
        arguments, problem = config.with_config(command, arguments)
        if problem:
            raise problem
        return _invoke_and_save(arguments)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as usage:
        lines = [usage.format_message()]
    except (Exception, KeyboardInterrupt) as error:
        message = _explain(error)
        lines = [f"error: {message}"]
        if next((word for word in arguments if word in command.commands), None) == "gate":
            lines += report_gate_error(arguments, message)
        if isinstance(error, EvalstatsError):
            with suppress(Exception, KeyboardInterrupt):  # the error itself must reach the user
                offered = working_commands(command, arguments, error, partial(_invoke, mode=TRIAL))
                lines += [f"Try: {shlex.join(['evalstats', *each])}" for each in offered]
    with suppress(OSError):
        click.echo("\n".join(lines), err=True)
    _close_failed_streams()
    return ERROR


def _explain(error: BaseException) -> str:
    match error:
        case click.UsageError():
            return f"{error.format_message()} See {error.ctx.command_path if error.ctx else 'evalstats'} --help."
        case EvalstatsError():
            return error.message
        case KeyboardInterrupt():
            return "interrupted."
        case OSError() if error.errno in DISK_FULL:
            return f"Cannot write {error.filename or 'the output'}: {error.strerror}. Free some space, and run again."
    if os.environ.get("EVALSTATS_DEBUG"):
        import traceback

        with suppress(OSError):
            traceback.print_exception(error)
    return f"unforeseen {type(error).__name__}: {error}. Set EVALSTATS_DEBUG=1 for details, and report it."


def _close_failed_streams() -> None:
    """Python would otherwise flush them again as it exits, and change the exit code to 120."""
    for stream in filter(None, [sys.stdout, sys.stderr]):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()
