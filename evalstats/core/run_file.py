"""The `.evalstats` file: a zip of one JSON manifest and plain `.npy` arrays. See docs/file-format.md."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib.format import read_array, write_array

from evalstats.core.design import Design
from evalstats.core.errors import EvalstatsError
from evalstats.core.files import PathLike, check_writable, replacing
from evalstats.core.findings import Finding
from evalstats.core.measurement import Measurement
from evalstats.core.metrics.metric import Metric
from evalstats.core.metrics.table import METRICS
from evalstats.core.outcomes import ModelPredictions, Target
from evalstats.core.run import Fits, Run
from evalstats.core.run_checks import check_whole
from evalstats.core.source import Source
from evalstats.core.splits import Splits

FORMAT = 1
SUFFIX = ".evalstats"
LARGEST_BYTES = 32 * 2**30
_AS_THEY_ARE = ("name", "target_name", "seed", "features", "data_fingerprint", "versions")


def write(run: Run, path: PathLike) -> Path:
    path = Path(path)
    if path.suffix.lower() != SUFFIX:
        raise EvalstatsError(f"A saved run's name ends in {SUFFIX}. Save it as {path.stem}{SUFFIX}.")
    path = check_writable(path)
    manifest = _manifest(run)
    with replacing(path) as stream, ZipFile(stream, "w") as archive:

        def store(value: object) -> object:
            if not isinstance(value, np.ndarray):
                return str(value)  # a label that JSON has no type for, such as a date
            name = f"{len(archive.filelist)}.npy"
            with archive.open(ZipInfo(name), "w", force_zip64=True) as member:
                write_array(member, value, allow_pickle=False)
            return {"$array": name}

        archive.writestr(ZipInfo("run.json"), json.dumps(manifest, default=store, allow_nan=False, indent=1))
    return path


def load(path: PathLike) -> Run:
    """Read a run that `Run.save` wrote. No code in the file is ever run."""
    path = Path(path).expanduser()
    try:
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
        run = _run(manifest, Source("run", (path.resolve(),)))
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


def _fetch(archive: ZipFile, value: dict[str, Any]) -> object:
    if set(value) != {"$array"}:
        return value
    with archive.open(value["$array"]) as member:
        array = read_array(member, allow_pickle=False)
        member.read()  # reaching the end checks the CRC
    return array


def _fields(value: ModelPredictions | Splits | Measurement | None) -> dict[str, Any] | None:
    return None if value is None else {name: getattr(value, name) for name in value.__dataclass_fields__}


def _manifest(run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **{name: getattr(run, name) for name in _AS_THEY_ARE},
        "notes": run.notes,
        "design": asdict(run.design),
        "classes": run.target.classes.tolist(),
        "positive": run.target.positive,
        "truth": run.target.codes,
        "groups": run.groups,
        "splits": _fields(run.splits),
        "extra_splits": _fields(run.extra_splits),
        "models": [
            vars(fits) | {"name": name, "output": _fields(fits.output), "extra": _fields(fits.extra)}
            for name, fits in run.fits.items()
        ],
        "metrics": [metric.name if metric.built_in else _custom(run, metric) for metric in run.metrics],
    }


def _custom(run: Run, metric: Metric) -> dict[str, Any]:
    measured = run.measure(metric, resampled=len(run.splits) == 1 and run.design.kind != "resubstitution")
    return {
        "name": metric.name,
        "label": metric.label,
        "percent": metric.percent,
        "higher_is_better": bool(metric.higher_is_better),
        "needs": metric.needs,
        "bounds": [str(float(bound)) for bound in metric.bounds],  # JSON has no infinity
        "measured": [_fields(measured[model]) for model in run.fits],
    }


def _run(manifest: dict[str, Any], source: Source) -> Run:
    fits = {}
    for model in manifest["models"]:
        name, extra = model.pop("name"), model["extra"]
        fits[name] = Fits(
            **model | {"output": ModelPredictions(**model["output"]), "extra": extra and ModelPredictions(**extra)}
        )
    metrics, stored = [], {}
    for metric in manifest["metrics"]:
        if isinstance(metric, str):
            metrics.append(METRICS[metric])
            continue
        measured = [Measurement(**each) for each in metric.pop("measured")]
        stored[metric["name"]] = dict(zip(fits, measured, strict=True))
        metrics.append(Metric(function=None, **metric | {"bounds": tuple(map(float, metric["bounds"]))}))
    return Run(
        target=Target(np.array(manifest["classes"]), manifest["truth"], manifest["positive"]),
        splits=Splits(**manifest["splits"]),
        design=Design(**manifest["design"]),
        fits=fits,
        metrics=tuple(metrics),
        groups=manifest["groups"],
        extra_splits=manifest["extra_splits"] and Splits(**manifest["extra_splits"]),
        findings=tuple(Finding("note", note) for note in manifest["notes"]),
        source=source,
        stored=stored,
        **{name: manifest[name] for name in _AS_THEY_ARE},
    )
