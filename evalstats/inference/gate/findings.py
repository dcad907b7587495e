"""What the reader of a gate's decision should know."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from evalstats.core.errors import listing
from evalstats.core.findings import Finding
from evalstats.core.numbers import Scale
from evalstats.inference.evidence import Evidence
from evalstats.inference.findings import evidence_findings, spread_findings
from evalstats.inference.gate.check import Check, next_looks
from evalstats.inference.gate.decision import Decision
from evalstats.inference.methods.dataset_mean import own_estimate
from evalstats.inference.methods.method import Method
from evalstats.inference.methods.select import select
from evalstats.stats.sample_size import POWER


def gate_findings(decision: Decision) -> Iterator[Finding]:
    if decision.status == "inconclusive":
        yield from _advice(decision)
    yield from _rare_class(decision)
    yield from decision.label_tests.findings() if decision.label_tests else ()
    yield from _pooled_loss(decision)
    for method in decision.methods:
        yield from evidence_findings(method)
    if decision.evidence[0].design.over_seeds and not decision.unchanged:
        yield from _outlying_seeds(decision.methods[0], decision.alpha)
    if decision.baseline is not None and not decision.unchanged:
        yield from _of_the_pair(decision, decision.candidate, decision.baseline)


def _advice(decision: Decision) -> Iterator[Finding]:
    check = decision.deciding_check
    if pd.notna(size := check["detectable"]):
        gap = Scale.of(decision.metric_named(check["metric"]), [size]).showing(size).gap(size)
        what, where = ("gain", "threshold") if pd.isna(check["floor"]) else ("score", "floor")
        text = f"With {POWER:.0%} power, these data can decide only a {what} about {gap} or more from the {where}."
        yield Finding("detectable", text, {"detectable": size, "power": POWER}, level="detail")
    if decision.rows_needed:
        yield _next_look(decision.looks, "rows")
    if decision.labels_needed and decision.checks["labels"].any():  # without labels, the gate has taken no look
        yield _next_look(decision.looks, "labels")


def _next_look(looks: int, added: str) -> Finding:
    again = next_looks(looks)
    if looks > 1:
        remedy = (
            f"If you add {added}, keep looks={looks} (--looks {looks}), and run the gate at most {looks} times in all."
        )
    else:
        remedy = f"If you add {added}, run the gate just once more, with looks={again} (--looks {again})."
    text = "Each further look at a growing test set is another chance of a false pass, so the looks must share α."
    return Finding("next_look", text, {"looks": again}, remedy=remedy, level="assumption")


def _rare_class(decision: Decision) -> Iterator[Finding]:
    checks = decision.checks
    for place in checks.index[checks["slice"].isna() & ~decision.required]:
        status, blocks = checks["status"][place], decision.blocking[place]
        effect = "blocks" if blocks else "does not block"
        outcome = {"pass": "It passes", "fail": "It fails"}.get(status, f"It is inconclusive, which {effect} a pass")
        rare, added = ("label", "macro F1") if decision.evidence[0].multi_label else ("class", "balanced accuracy")
        text = f"A {rare} is rare and no metric was named, so {added} is checked too. {outcome}."
        yield Finding("rare_class_check", text, {"status": status}, level="assumption" if blocks else "detail")


def _pooled_loss(decision: Decision) -> Iterator[Finding]:
    checks, datasets = decision.checks, len(decision.evidence[0].by_dataset)
    if datasets and (checks["worse_on_rows"] & checks["datasets"].isna()).any():
        text = (
            f"A column was taken to name {datasets} data sets. Their mean counts each equally, whatever its size, "
            "and does not show the loss on the pooled rows."
        )
        remedy = "If that mean is what you want to judge, declare the column with columns= (--column dataset=NAME)."
        yield Finding("pooled_loss", text, {"datasets": datasets}, remedy=remedy, level="warning")


def _outlying_seeds(method: Method, alpha: float) -> Iterator[Finding]:
    """Grubbs's test on each model's seeds. A gap within two standard errors of the score is of no interest."""
    evidence, metric = method.evidence, method.evidence.metric
    tables = [each.results.labelled(metric, each.all_values) for each in evidence.each_dataset]
    by_seed = sum(tables[1:], tables[0]) / len(tables)
    for model in evidence.models:
        scores = by_seed[model].dropna()
        if len(scores) < 3:
            continue
        place = int(np.argmax(abs(scores - scores.mean())))
        seed, score, others = str(scores.index[place]), float(scores.iloc[place]), np.delete(scores.to_numpy(), place)
        critical = -stdtrit(len(others) - 1, alpha / 2 / by_seed.size) * np.sqrt(1 + 1 / len(others))
        error = own_estimate(method, model, alpha).standard_error
        if abs(score - others.mean()) > max(critical * others.std(ddof=1), 2 * error):
            scale = Scale.of(metric)
            text = (
                f"With seed {seed}, the {metric.label} of {model} is {scale.score(score)}, against "
                f"{scale.score(others.min())} to {scale.score(others.max())} with its other seeds."
            )
            values = {"model": model, "seed": seed, "score": score}
            yield Finding("outlying_seed", text, values, remedy="See what went on in that training.", level="warning")


def _of_the_pair(decision: Decision, candidate: str, baseline: str) -> Iterator[Finding]:
    pair = [candidate, baseline]
    # The metrics with a margin come first, and those with only a floor have no overall test.
    for method, p_value in zip(decision.methods, decision.overall["p_value"], strict=False):
        yield from _worse_datasets(decision, method.evidence, baseline)
        columns = {"a": pair[:1], "b": pair[1:], "p_value": p_value, **method.columns([(candidate, baseline)])}
        yield from method.findings(pd.DataFrame(columns))
    if decision.evidence[0].predictions is None:
        identical = sum(evidence.identical(*pair) for evidence in decision.evidence[: len(decision.overall)])
        unbounded = (decision.checks["low"].isna() & decision.checks["floor"].isna()).sum()
        yield from spread_findings([pair] if unbounded > identical else [], [pair] if identical else [])


def _worse_datasets(decision: Decision, evidence: Evidence, baseline: str) -> Iterator[Finding]:
    """The mean over data sets can pass while one of them loses more than the margin."""
    if not evidence.by_dataset or "dataset" in decision.by:
        return
    threshold = min(decision.checks.loc[decision.checks["metric"] == evidence.metric.name, "threshold"].iloc[0], 0)
    tail, pair = decision.alpha / len(evidence.by_dataset), (decision.candidate, baseline)
    checks = {
        name: Check(select(dataset), *pair, threshold, tail, tail) for name, dataset in evidence.by_dataset.items()
    }
    if worse := [name for name, check in checks.items() if check.fails()]:
        text = (
            f"The gate judged the mean over the data sets, but on {listing(worse)} the {evidence.metric.label} of "
            f"{decision.candidate} is worse by more than the margin."
        )
        remedy = "To hold each data set to the margin, pass by='dataset' (--by dataset)."
        values = {"metric": evidence.metric.name, "where": worse}
        yield Finding("worse_task", text, values, remedy=remedy, level="warning")
