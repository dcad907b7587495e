"""The blocks that every format is rendered from. All text in them is plain text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Literal, TypeVar

from evalstats.core.references import Reference
from evalstats.inference.result import Result
from evalstats.reporting.markup import Joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

T = TypeVar("T")
Tone = Literal["good", "bad", "open"]


@dataclass(frozen=True)
class Verdict:
    headline: str
    lines: Sequence[str] = ()
    tone: Tone = "open"
    understood: str = ""  # what the input was taken to be
    answer: str = ""  # a few words above the headline, on a page


@dataclass(frozen=True)
class Alerts:
    """What should stop the reader, set apart from the verdict and from the notes."""

    title: str
    items: Sequence[str]
    shared: bool = False  # by the several results that the title names


@dataclass(frozen=True)
class Heading:
    text: str
    part: bool = False  # above the ordinary headings, in a report of several results
    folded: bool = False  # on a screen, all up to the next heading is closed at first


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[str | Reference]  # a reference is cited where it stands
    explains: str = ""  # the family of the table or figure without which it is left out


@dataclass(frozen=True)
class Items:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | str | None = None  # for CSV, where the text is rounded or left blank
    bold: bool = False
    mark: str = ""  # follows a number without shifting its digits
    interval: str = ""  # the end of the text, where that is an interval in brackets


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[Cell]
    numeric: bool = False
    starred: bool = False  # in plain text, a star stands in for bold type

    @cached_property
    def marked(self) -> bool:
        return any(cell.mark for cell in self.cells)

    @cached_property
    def has_intervals(self) -> bool:
        return any(cell.interval for cell in self.cells)

    @cached_property
    def width(self) -> int:
        """Of the longest cell, in characters."""
        longest = max((len(cell.text) for cell in self.cells), default=0)
        return longest + 2 if self.marked else longest


@dataclass(frozen=True)
class ReportTable:
    key: str
    description: str
    columns: Sequence[Column]
    _: KW_ONLY
    folded: bool = False  # for look-up only, so closed at first on a screen
    bold_means: str = ""  # what bold type marks in the starred column
    label: str | None = None  # the author's own, for LaTeX
    footer: int = 0  # the last rows that sum up the others

    @property
    def caption(self) -> str:
        return Joined(self.description, " Bold: ", self.bold_means) if self.bold_means else self.description

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


@dataclass(frozen=True)
class Figure:
    key: str
    caption: str
    plot: str  # a function of evalstats.plots, by name, so that matplotlib loads only when it is drawn
    result: Result | tuple[Result, ...]
    arguments: tuple[str, ...] = ()
    _: KW_ONLY
    options: Mapping[str, object] = field(default_factory=dict)
    wide: bool = False  # needs both columns of a two-column paper
    small: bool = False  # two such figures stand side by side where there is room

    def draw(self) -> "Axes":
        from evalstats.reporting import plots

        plot: Callable[..., Axes] = getattr(plots, self.plot)
        return plot(self.result, *self.arguments, **self.options)


Block = Verdict | Alerts | Heading | Paragraph | Items | Facts | ReportTable | Figure
Float = ReportTable | Figure  # what a paper lets float


def family(block: Float) -> str:
    """The block's key without its numbers: "confusion" for "2-confusion-1"."""
    return block.key.strip("0123456789-")


def block_kind(block: Block) -> str:
    """The name of the block's template."""
    return "table" if isinstance(block, ReportTable) else type(block).__name__.lower()


def opens_a_part(blocks: Sequence[Block]) -> bool:
    return isinstance(blocks[0], Heading) and blocks[0].part


def cut_before(items: Sequence[T], opens: Callable[[T], bool]) -> list[list[T]]:
    starts = [place for place, item in enumerate(items) if place == 0 or opens(item)]
    return [list(items[start:end]) for start, end in pairwise([*starts, len(items)])]


def side_by_side(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each run of small figures together, and every other block alone."""
    for small, run in groupby(blocks, lambda block: isinstance(block, Figure) and block.small):
        if small:
            yield list(run)
        else:
            yield from ([block] for block in run)


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]

    @property
    def sections(self) -> list[list[Block]]:
        """The blocks, cut before each heading."""
        return cut_before(self.blocks, lambda block: isinstance(block, Heading))

    @property
    def tables(self) -> list[ReportTable]:
        return [block for block in self.blocks if isinstance(block, ReportTable)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @property
    def references(self) -> list[Reference]:
        parts = (part for block in self.blocks if isinstance(block, Paragraph) for part in block.parts)
        return sorted({part for part in parts if isinstance(part, Reference)}, key=lambda work: work.key)
