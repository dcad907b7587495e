"""Lining up every model's lines on the same rows, seed by seed or split by split."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from evalstats.core.arrays import BoolArray, IntArray, compact
from evalstats.core.errors import EvalstatsError, Offer, counted
from evalstats.core.keys import rows_by_value
from evalstats.core.spelling import find_name
from evalstats.reading.per_row.rows import Key, Rows
from evalstats.reading.row_values import read_key
from evalstats.reading.schema import RUN_KEYS, SPLIT_KEYS, Column, Input, Role
from evalstats.reading.tables.table import Table
from evalstats.reading.tables.text import first, natural

MISSING_OFFERS: list[Offer] = [{"missing": "drop"}, {"missing": "worst"}]


@dataclass(frozen=True, eq=False)
class Block:
    """The lines and columns of one table that hold one model's results under one seed."""

    input: Input
    columns: Sequence[Column]
    model: str
    seed: str | None
    lines: IntArray | slice

    def header(self, role: Role) -> str | None:
        return next((column.header for column in self.columns if column.role == role and column.label is None), None)

    def table(self) -> Table:
        whole = self.input.table
        if isinstance(self.lines, slice):
            return whole
        own = {column.header: whole.columns[column.header] for column in self.columns}
        return replace(whole, columns=own, index=None).take(self.lines)

    @property
    def who(self) -> str:
        return repr(self.model) if self.seed is None else f"Seed {self.seed} of {self.model!r}"


def align(inputs: Sequence[Input], wanted: Sequence[str]) -> "Alignment":
    """The tables of models that are not wanted are left out, unless they alone hold the truth."""
    blocks = [block for each in inputs for block in _blocks(each)]
    models = dict.fromkeys(block.model for block in blocks)
    chosen = dict.fromkeys(find_name("model", name, models) for name in wanted) or models
    blocks = [block for model in chosen for block in blocks if block.model == model]
    used = [each for each in inputs if each.only_truth or any(block.input is each for block in blocks)]
    lacks_truth = any(each.has(Role.TRUTH) for each in inputs) and not any(each.has(Role.TRUTH) for each in used)
    return Alignment.of(inputs if lacks_truth else used, blocks)


def _blocks(each: Input) -> Iterator[Block]:
    by_keys: dict[tuple[str | None, str | None], list[Column]] = defaultdict(list)
    for column in each.results:
        by_keys[column.keys.get(Role.MODEL), column.keys.get(Role.SEED, column.keys.get(Role.REPEAT))].append(column)
    models, seeds = read_key(each, Role.MODEL), read_key(each, Role.SEED)
    size = len(models.values) * len(seeds.values)
    parts: Mapping[str, IntArray | slice] = {"0": slice(None)}
    if size > 1:
        pairs = compact(models.codes * np.int64(len(seeds.values)) + seeds.codes, size)
        parts = rows_by_value(pd.Categorical.from_codes(pairs, pd.RangeIndex(size)))
    for pair, lines in parts.items():
        model, seed = divmod(int(pair), len(seeds.values))
        own = lines if isinstance(lines, slice) else compact(lines, len(each.table))
        for (own_model, own_seed), columns in by_keys.items():
            name = own_model or models.values[model] or each.name
            yield Block(each, columns, name, own_seed or seeds.values[seed] or None, own)


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where each line's answer belongs. A slot is a row, or with splits a row in an iteration."""

    rows: Rows
    series: Mapping[str, Mapping[str, Sequence[Block]]]  # by model and seed: blocks that together fill every slot
    iterations: pd.DataFrame | None  # the seed, repeat, fold or iteration of each, where there are several
    _split_of_lines: Mapping[Block, IntArray]
    _slots: IntArray | None  # iteration × rows + row, sorted

    @classmethod
    def of(cls, inputs: Sequence[Input], blocks: Sequence[Block]) -> Self:
        seeds = Counter(model for model, _ in {(block.model, block.seed) for block in blocks})
        iterations, split_of_lines = _iterations(blocks, by_seed=max(seeds.values()) > 1)
        rows = Rows.of(inputs, ordered=iterations is not None)
        series: dict[str, dict[str, list[Block]]] = defaultdict(lambda: defaultdict(list))
        for block in blocks:
            series[block.model][block.seed or "" if iterations is None else ""].append(block)
        for model, own in series.items():
            if "" in own and len(own) > 1:
                name = own[""][0].input.table.name
                raise EvalstatsError(
                    f"{model!r} has seeds, but some of its lines in {name} have none. Fill them in.", code="empty_cell"
                )
        ordered = {model: {seed: own[seed] for seed in sorted(own, key=natural)} for model, own in series.items()}
        self = cls(rows, ordered, iterations, split_of_lines, None)
        if iterations is None:
            return self
        slots = np.empty(0, dtype=np.int64)
        for own in series.values():
            slots = np.union1d(slots, self._numbers(own[""]))
        return replace(self, _slots=slots)

    @property
    def size(self) -> int:
        return self.rows.count if self._slots is None else len(self._slots)

    @property
    def tested(self) -> tuple[IntArray, IntArray]:
        """The iteration and the row of each slot."""
        assert self._slots is not None
        return np.divmod(self._slots, self.rows.count)

    def each_series(self) -> Iterator[Sequence[Block]]:
        for by_seed in self.series.values():
            yield from by_seed.values()

    def slots(self, blocks: Sequence[Block]) -> IntArray:
        """The slot of each line of these blocks, taken end to end."""
        numbers = self._numbers(blocks)
        return numbers if self._slots is None else np.searchsorted(self._slots, numbers)

    def check(self, *, repeats_allowed: bool = False, gaps_allowed: bool = False) -> None:
        """Refuse a model that lacks a row or a split that another has, or that has one twice.

        Without ids there can be no gaps, since nothing says which rows a shorter table lacks.
        """
        for blocks in self.each_series():
            counts = np.bincount(self.slots(blocks), minlength=self.size)
            if counts.max() > 1 and not repeats_allowed:
                raise self._repeated(blocks, first(counts > 1))
            if not counts.all() and not (gaps_allowed and self.rows.ids is not None):
                raise self._lacking(blocks, counts == 0)

    def narrowed(self, keep: Callable[[Block], BoolArray]) -> Self:
        """With only some lines of each block. A series keeps its lines if it would otherwise have none."""
        split_of_lines = dict(self._split_of_lines)

        def narrow(block: Block, lines: BoolArray) -> Block:
            if lines.all():
                return block
            part = replace(block, lines=np.arange(len(block.input.table))[block.lines][lines])
            if block in split_of_lines:
                split_of_lines[part] = split_of_lines[block][lines]
            return part

        series = {
            model: {
                seed: [narrow(block, lines) for block in blocks if (lines := keep(block)).any()] or blocks
                for seed, blocks in by_seed.items()
            }
            for model, by_seed in self.series.items()
        }
        return replace(self, series=series, _split_of_lines=split_of_lines)

    def describe_iteration(self, iteration: int) -> str:
        assert self.iterations is not None
        return ", ".join(f"{role} {value or 'none'}" for role, value in self.iterations.iloc[iteration].items())

    def _numbers(self, blocks: Sequence[Block]) -> IntArray:
        parts = []
        for block in blocks:
            rows = self.rows.of_lines[block.input][block.lines]
            if self.iterations is not None:
                rows = self._split_of_lines[block] * np.int64(self.rows.count) + rows
            parts.append(rows)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _describe(self, slot: int) -> str:
        if self._slots is None:
            return self.rows.describe(slot)
        iteration, row = divmod(int(self._slots[slot]), self.rows.count)
        return f"{self.rows.describe(row)} in {self.describe_iteration(iteration)}"

    def _places(self, blocks: Sequence[Block], slot: int) -> list[str]:
        return [
            block.input.table.place(int(np.arange(len(block.input.table))[block.lines][line]))
            for block in blocks
            for line in np.flatnonzero(self.slots([block]) == slot)[:2]
        ]

    def _repeated(self, blocks: Sequence[Block], slot: int) -> EvalstatsError:
        places = self._places(blocks, slot)
        each = blocks[0].input
        offers = key_offers(each, [Role.MODEL, Role.SEED, Role.DATASET, Role.ITERATION])
        if Role.ID in each.roles:
            header = each.roles[Role.ID]
            is_stacked = each.count([Role.TRUTH], header) == each.table.distinct(header)  # one test set, several times
            is_stacked &= np.ptp(np.bincount(each.table.codes(header))) == 0
            offers += [{name: header, "id": None} for name in (["groups"] if is_stacked else ["groups", "keep"])]
        return EvalstatsError(
            f"{blocks[0].who} has {self._describe(slot)} on {places[1]} for the second time, after {places[0]}. "
            "Name the column that tells the two apart; or, if rows that share an id belong together, name it in "
            "--groups; or, if they are independent, in --keep.",
            code="repeated_id",
            offers=offers,
        )

    def _lacking(self, blocks: Sequence[Block], lacking: BoolArray) -> EvalstatsError:
        slot, who = first(lacking), blocks[0].who if self.iterations is None else repr(blocks[0].model)
        holders = ((own[0], places) for own in self.each_series() if (places := self._places(own, slot)))
        holder, places = next(holders, (None, []))
        other = "the truth" if holder is None else repr(holder.model)
        if holder is not None and holder.model == blocks[0].model:
            other = f"its seed {holder.seed}"
        what, noun = self._describe(slot), "row" if self.rows.ids is None else "id"
        if self._slots is not None and lacking[self.tested[0] == self.tested[0][slot]].all():
            what = f"all of {self.describe_iteration(int(self.tested[0][slot]))}"
        hint = "" if self.rows.ids is None else " Ids match as text, so 007 is not 7."
        return EvalstatsError(
            f"{who} lacks {counted(int(lacking.sum()), noun)} that {other} has, starting with {what}"
            f"{f' ({places[0]})' if places else ''}. Score every model on the same rows and splits.{hint}",
            code="missing_rows",
            offers=[] if self.rows.ids is None else MISSING_OFFERS,
        )


def key_offers(each: Input, roles: Sequence[Role]) -> list[Offer]:
    """The roles that an unused column could have, if it tells apart the lines that share an id."""
    table, keys = each.table, (*RUN_KEYS, Role.ID)
    few = (header for header in each.free if table.sample().distinct(header) <= len(table.sample()) / 4)
    header = next((header for header in few if each.count(keys, header) == len(table) > each.count(keys)), None)
    return each.role_offers(header, roles) if header else []


def _iterations(blocks: Sequence[Block], *, by_seed: bool) -> tuple[pd.DataFrame | None, dict[Block, IntArray]]:
    """The distinct splits in order, and the split of every line. Beside splits, seeds number their repeats."""
    inputs = list(dict.fromkeys(block.input for block in blocks))
    roles = [role for role in SPLIT_KEYS if any(each.has(role) for each in inputs)]
    keys = {role: Key.of({each: read_key(each, role) for each in inputs}, ordered=True) for role in roles}
    keys = {role: key for role, key in keys.items() if len(set(key.values) - {""}) > 1}
    if not keys:
        return None, {}
    seeds = sorted({block.seed or "" for block in blocks}, key=natural) if by_seed else [""]
    shape = [len(seeds), *(len(key.values) for key in keys.values())]
    numbers = {}
    for block in blocks:
        codes = [key.codes[block.input][block.lines] for key in keys.values()]
        seed = np.full(len(codes[0]), seeds.index(block.seed or "") if by_seed else 0)
        numbers[block] = np.ravel_multi_index([seed, *codes], shape)
    distinct = np.unique(np.concatenate([pd.unique(own) for own in numbers.values()]))
    values = [np.array(seeds, dtype=object), *(key.values for key in keys.values())]
    columns = zip(["seed", *map(str, keys)], values, np.unravel_index(distinct, shape), strict=True)
    table = pd.DataFrame({role: names[codes] for role, names, codes in columns if role != "seed" or by_seed})
    return table, {block: compact(np.searchsorted(distinct, own), len(distinct)) for block, own in numbers.items()}
