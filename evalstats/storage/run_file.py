"""The `.evalstats` file: a zip of one JSON manifest and plain `.npy` arrays. See docs/file-format.md."""

import json
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib.format import read_array, write_array

from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike, check_writable, replacing
from evalstats.core.predictions import Predictions
from evalstats.core.source import Source
from evalstats.storage import format_1, format_2
from evalstats.storage.checks import check_whole
from evalstats.storage.manifest import FORMAT, from_manifest, to_manifest

SUFFIX = ".evalstats"
LARGEST_BYTES = 32 * 2**30
Loaded = TypeVar("Loaded", bound=Predictions)


def check_path(path: PathLike) -> Path:
    path = Path(path)
    if path.suffix.lower() != SUFFIX:
        raise EvalstatsError(f"A saved run's name ends in {SUFFIX}. Save it as {path.stem}{SUFFIX}.")
    return check_writable(path)


def write(run: Predictions, path: Path) -> None:
    manifest = to_manifest(run)
    with replacing(path) as stream, ZipFile(stream, "w") as archive:

        def store(value: object) -> object:
            if not isinstance(value, np.ndarray):
                return value.item() if isinstance(value, np.number | np.bool_) else str(value)  # such as a date
            name = f"{len(archive.filelist)}.npy"
            with archive.open(ZipInfo(name), "w", force_zip64=True) as member:
                write_array(member, value, allow_pickle=False)
            return {"$array": name}

        archive.writestr(ZipInfo("run.json"), json.dumps(manifest, default=store, allow_nan=False, indent=1))


def read(path: PathLike, container: type[Loaded]) -> Loaded:
    path = Path(path).expanduser()
    try:
        run = container(**from_manifest(_read_manifest(path)), source=Source("run", (path.resolve(),)))
        check_whole(run)
    except EvalstatsError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise EvalstatsError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except Exception as error:  # damaged bytes can fail in any of zipfile's, json's or numpy's ways
        detail = "it is no whole zip archive" if isinstance(error, BadZipFile) else f"{type(error).__name__}: {error}"
        raise EvalstatsError(
            f"{path} is damaged or is not a saved run ({detail}). Copy it again, or repeat the run and save it."
        ) from None
    return run


def _read_manifest(path: Path) -> dict[str, Any]:
    """In the current format, with its arrays."""
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.filelist) > LARGEST_BYTES:
            raise EvalstatsError(f"{path} unpacks to over {LARGEST_BYTES >> 30} GiB. Save fewer models per file.")
        text = archive.read("run.json")
        if (version := json.loads(text)["format"]) > FORMAT:
            raise EvalstatsError(
                f"{path} has format {version}, from a newer evalstats; this one reads up to {FORMAT}. "
                "Upgrade evalstats."
            )
        manifest = json.loads(text, object_hook=lambda value: _fetch(archive, value))
    for migrate in (format_1.migrate, format_2.migrate)[version - 1 :]:
        manifest = migrate(manifest)
    return manifest


def _fetch(archive: ZipFile, value: dict[str, Any]) -> object:
    if set(value) != {"$array"}:
        return value
    with archive.open(value["$array"]) as member:
        array = read_array(member, allow_pickle=False)
        member.read()  # reaching the end checks the CRC
    return array
