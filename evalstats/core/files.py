"""Writing files without losing anything."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from evalstats.core.errors import EvalstatsError

PathLike = str | os.PathLike[str]
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def real_path(path: PathLike) -> Path:
    """The file that writing to `path` reaches: through `~`, links and `..`, even after a missing folder."""
    return Path(os.path.realpath(Path(path).expanduser()))


def is_among(path: PathLike, others: Iterable[PathLike]) -> bool:
    """Whether `path` is one of the other files, under any of its names."""
    real = real_path(path)
    return any(
        real == other or (real.exists() and other.exists() and real.samefile(other)) for other in map(real_path, others)
    )


def check_writable(path: PathLike, inputs: Iterable[Path] = ()) -> Path:
    """Refuse a path that cannot be written, or that is one of the `inputs`. Creates nothing."""
    path = Path(path).expanduser()
    with writing(path):
        real = real_path(path)
        if real.is_dir():
            raise EvalstatsError(f"{path} is a folder. Give the name of a file.", code="output_is_folder")
        if is_among(path, inputs):
            raise EvalstatsError(
                f"{path} is an input and would be overwritten. Choose another output name.", code="output_is_input"
            )
        folder = next(parent for parent in real.parents if parent.exists())
        # Permission bits do not show a read-only disk; only trying does.
        with _scratch_file(folder) as probe:
            probe.touch()
        if ".." in path.parts and not path.parent.exists():
            return real_path(path.parent) / path.name  # as typed, it would hide an existing file from later checks
    return path


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` once it is whole. Missing folders are made."""
    destination = real_path(path)
    with writing(path), _scratch_file(destination.parent) as new:
        with _create_like(destination, new) as stream:
            yield stream
        new.replace(destination)


def replace_all(files: Mapping[Path, bytes | None]) -> None:
    """Write all of the files or, after an error, none. A file whose content is None is removed."""
    with ExitStack() as scratch_files, ExitStack() as undo:
        staged = []
        for path, content in files.items():
            destination = path if content is None else real_path(path)
            with writing(path):
                new = scratch_files.enter_context(_scratch_file(destination.parent))
                with _create_like(destination, new) as stream:
                    stream.write(content or b"")
                backup = scratch_files.enter_context(_scratch_file(destination.parent))
                if destination.exists():
                    shutil.copy2(destination, backup)
            staged.append((path, destination, new, backup))
        for path, destination, new, backup in staged:
            with writing(path):
                if files[path] is None:
                    destination.unlink(missing_ok=True)
                else:
                    new.replace(destination)
            if backup.exists():
                undo.callback(backup.replace, destination)
            else:
                undo.callback(destination.unlink, missing_ok=True)
        undo.pop_all()


@contextmanager
def writing(target: Path | str) -> Iterator[None]:
    """Turn the system's refusal to write `target` into an error with a remedy."""
    try:
        yield
    except OSError as error:
        remedy = (
            "Free some space, or write elsewhere"
            if error.errno in DISK_FULL
            else "Choose a place that you can write to"
        )
        raise EvalstatsError(f"Cannot write {target}: {error.strerror}. {remedy}.", code="cannot_write") from None


@contextmanager
def _create_like(destination: Path, new: Path) -> Iterator[BinaryIO]:
    """Open a new file that has the permissions of `destination`."""
    new.parent.mkdir(parents=True, exist_ok=True)
    with new.open("xb") as stream:
        if destination.exists():
            shutil.copymode(destination, new)
        yield stream


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    path = folder / f".evalstats-{uuid4().hex}.tmp"
    try:
        yield path
    finally:
        with suppress(OSError):  # it may never have been made
            path.unlink()


PARSED: ContextVar[dict[tuple[object, ...], Any] | None] = ContextVar("parsed", default=None)


@contextmanager
def parsed_once() -> Iterator[None]:
    """Within this, a file that is read again with other arguments is not parsed again, so a pipe can be too."""
    token = PARSED.set({})
    try:
        yield
    finally:
        PARSED.reset(token)
