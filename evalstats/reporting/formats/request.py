"""What a format is given, and what it gives back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from evalstats.inference.result import Result
from evalstats.reporting.document import Document
from evalstats.reporting.names import with_names
from evalstats.reporting.sections.assemble import assemble
from evalstats.reporting.sections.columns import PAGE_WIDTH
from evalstats.reporting.sections.main_table import on_paper

Files = dict[Path, bytes]
# In characters. LaTeX shrinks a table to its page, which still reads well at this width.
PAPER_WIDTHS = {".pdf": PAGE_WIDTH, ".tex": 124}


@dataclass(frozen=True)
class Request:
    results: Sequence[Result]
    many: bool  # given as a list, even of one
    path: Path
    title: str | None
    template_dir: Path | None
    _: KW_ONLY
    full: bool = False
    headings: Sequence[str] = ()  # the user's own, one for each result
    names: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def shown(self) -> list[Result]:
        """The results under their display names."""
        return [with_names(result, self.names, marked=self.path.suffix.lower() == ".tex") for result in self.results]

    def document(self, brief: bool = False, full: bool = False) -> Document:
        document = assemble(self.shown, self.title, brief, full or self.full, self.headings)
        if width := PAPER_WIDTHS.get(self.path.suffix.lower()):
            return replace(document, blocks=[part for block in document.blocks for part in on_paper(block, width)])
        return document

    @property
    def stem(self) -> str:
        """The report's name, in characters that links, labels and BibTeX all take."""
        return re.sub(r"[^A-Za-z0-9_-]", "-", self.path.stem)

    def beside(self, name: str) -> Path:
        return self.path.with_name(f"{self.stem}-{name}")
