"""What a format is given, and what it gives back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evalstats.inference.result import Result
from evalstats.reporting.document import Document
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

    def document(self, brief: bool = False) -> Document:
        document = assemble(self.results, self.title, brief)
        if width := PAPER_WIDTHS.get(self.path.suffix.lower()):
            return replace(document, blocks=[part for block in document.blocks for part in on_paper(block, width)])
        return document

    @property
    def stem(self) -> str:
        """The report's name, in characters that links, labels and BibTeX all take."""
        return re.sub(r"[^A-Za-z0-9_-]", "-", self.path.stem)

    def beside(self, name: str) -> Path:
        return self.path.with_name(f"{self.stem}-{name}")
