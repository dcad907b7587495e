"""From the manifest of an older format to the current one. See docs/file-format.md."""

import ast
import re
import warnings
from typing import Any

from evalstats.core.fitting import ALL_ROWS, FIVE_FOLD
from evalstats.core.redaction import OMITTED, redact

_QUOTING_FINDINGS = ("fit_warning", "cache_not_used", "halves_missing", "saved_note")  # of a model's message
_STRING = re.compile(r"""(['"])((?:\\.|(?!\1)[^\\])*)\1""")
_FIT_ARGUMENTS = ", fitted with "
# A sentence that names a flag, an argument or a strategy, as in "(--groups)", "pass time=" and "(Forward)".
_ADVICE = re.compile(r"\((--|evalstats )[a-z]|\b([Pp]ass|[Uu]se|with|as in) (--[a-z]|[a-z_]+=)|\(Forward\)")


def migrate(manifest: dict[str, Any]) -> dict[str, Any]:
    """Apply each step from the manifest's own format on."""
    for step in (_from_format_1, _from_format_2)[manifest["format"] - 1 :]:
        manifest = step(manifest)
    return manifest


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    refits = {}
    if splits := manifest["extra_splits"]:
        name = FIVE_FOLD if manifest["design"]["kind"] == "loo" else ALL_ROWS
        refits[name] = {"splits": splits, "repeat": None, "outputs": [model["extra"] for model in manifest["models"]]}
    custom = [metric for metric in manifest["metrics"] if not isinstance(metric, str)]
    return {
        **manifest,
        **dict.fromkeys(["weights", "group_names", "time", "repeat", "fold"]),
        "kept": [],
        "findings": [{"code": "saved_note", "text": note} for note in manifest["notes"]],
        "refits": refits,
        "measurements": {metric["name"]: list(map(_measurement, metric.pop("measured"))) for metric in custom},
    }


def _measurement(old: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: old[name] for name in ("values", "influence", "shifts", "scatter", "resamples")},
        "resolution": old["step"],
        "design_effect": old["together"],
        "refit_values": {} if old["five_fold"] is None else {FIVE_FOLD: old["five_fold"]},
    }


def _from_format_2(manifest: dict[str, Any]) -> dict[str, Any]:
    """Format 2 described models and splitters with all their text, secrets included."""
    models = [
        {**model, "parameters": _without_text(model["parameters"]), "original_parameters": model["parameters"]}
        for model in manifest["models"]
    ]
    splitter = manifest["design"].get("splitter")
    return {
        **manifest,
        "models": models,
        "design": {**manifest["design"], "splitter": splitter and _without_text(splitter)},
        "findings": [_with_remedy(_redacted(finding, manifest["models"])) for finding in manifest["findings"]],
    }


def _without_text(description: str) -> str:
    """Only class names, parameter names and numbers stay: without the model, an option looks like any other text."""
    # Neither <lambda> nor the words before the arguments of `fit` are Python.
    source = re.sub(r"<[^<>'\"]*>", OMITTED, description).replace(_FIT_ARGUMENTS, ", ")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body  # parsed, never run
        return _FIT_ARGUMENTS.join(map(_write, tree.elts if isinstance(tree, ast.Tuple) else [tree]))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # it holds some object's own repr
        name = re.match(r"\w+(?=\()", description)
        return f"{name[0]}({OMITTED})" if name else OMITTED


def _write(node: ast.expr | None) -> str:
    match node:
        case ast.Constant(value=None | int() | float()) | ast.Name(id="inf" | "nan"):
            return ast.unparse(node)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return f"-{_write(operand)}"
        case ast.Call(func=ast.Name(id=name), args=positional, keywords=named):
            arguments = [*map(_write, positional), *(f"{each.arg}={_write(each.value)}" for each in named)]
            return f"{name}({', '.join(arguments)})"
        case ast.List(elts=items):
            return f"[{', '.join(map(_write, items))}]"
        case ast.Tuple(elts=items):
            return f"({', '.join(map(_write, items))})"
        case ast.Dict(keys=keys, values=values):
            return "{" + ", ".join(f"{_write(k)}: {_write(v)}" for k, v in zip(keys, values, strict=True)) + "}"
    return OMITTED


def _redacted(finding: dict[str, Any], models: list[dict[str, Any]]) -> dict[str, Any]:
    """Such a finding names its models, and gives their warning or error after a colon."""
    named = [model for model in models if repr(model["name"]) in finding["text"]]
    if not named or finding["code"] not in _QUOTING_FINDINGS:
        return finding
    texts = [match[2] for model in named for match in _STRING.finditer(model["parameters"])]
    after_name = min(finding["text"].index(name) + len(name) for name in (repr(model["name"]) for model in named))
    start = finding["text"].find(":", after_name) + 1
    if not start:
        return finding
    values = finding.get("values", {})
    quoted = {name: redact(values[name], texts) for name in ("message", "reason") if name in values}
    text = finding["text"][:start] + redact(finding["text"][start:], texts)
    return {**finding, "text": text, "values": values | quoted}


def _with_remedy(finding: dict[str, Any]) -> dict[str, Any]:
    """Format 2 had one text for the statement and the remedy, and two levels."""
    sentences = re.split(r"(?<=\.) (?=[A-Z])", finding["text"])
    first_advice = next((place for place, each in enumerate(sentences) if _ADVICE.search(each)), len(sentences))
    return {
        "code": finding["code"],
        "statement": " ".join(sentences[:first_advice]),
        "values": finding.get("values", {}),
        "remedy": " ".join(sentences[first_advice:]),
        "level": "assumption" if finding.get("in_verdict") else "note",
    }
