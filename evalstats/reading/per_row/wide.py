"""Tables with a column per model, or per model and seed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalstats.core.errors import EvalstatsError, listing
from evalstats.core.spelling import loose
from evalstats.reading.per_row.alignment import Block, select_models
from evalstats.reading.per_row.inputs import Input, Request, as_seeds
from evalstats.reading.roles import flag, unsettled


def wide_blocks(each: Input, blocks: Sequence[Block], request: Request) -> list[Block]:
    """The blocks of the wanted models, where columns such as ours_seed1 are one model's seeds."""
    names = as_seeds([block.model for block in blocks], request.models)
    blocks = [replace(b, model=names[b.model][0] or each.model, seed=names[b.model][1]) for b in blocks]
    models = {loose(block.model) for block in blocks}
    for name in request.models:
        header = None if loose(name) in models else each.table.find(name)
        if header in each.taken_for:
            raise EvalstatsError(f"{header!r} cannot be a model as well. Remove it from models= (--models).")
        blocks = [replace(block, model=name) if block.model == header else block for block in blocks]
    if not blocks:
        problem = f"{each.table.name} has no {request.holds} beside its keys."
        raise unsettled(problem, each.table, each.taken_for, "Add a column per model.")
    blocks = select_models(blocks, request.models)
    for block in blocks:
        use = f"model {block.model}" if block.seed is None else f"model {block.model}, seed {block.seed}"
        each.taken_for |= dict.fromkeys(block.headers, "model" if block.headers == [block.model] else use)
    return blocks


def refuse_doubtful(each: Input, blocks: Sequence[Block], doubts: Mapping[str, str]) -> None:
    """Stop where a column may or may not be a model. `doubts` gives the reason for each such header."""
    if not doubts:
        return
    plain = list(dict.fromkeys(block.model for block in blocks if block.headers[0] not in doubts))
    problem = f"It is not clear which columns are models: {listing((f'{h!r} {why}' for h, why in doubts.items()), 3)}."
    remedy = f"Name the models, as with {flag('models', plain or list(doubts))} (models=)."
    raise unsettled(problem, each.table, {h: use for h, use in each.taken_for.items() if h not in doubts}, remedy)
