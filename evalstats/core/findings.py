"""Something that the reader of a result should know."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

Level = Literal["background", "note", "detail", "assumption", "warning"]


@dataclass(frozen=True)
class Finding:
    """A fact about the input or the result, and what to do about it.

    Attributes
    ----------
    code : str
        A fixed name for this kind of finding, such as ``"rare_class"``. Scripts should test this and not the text.
    statement : str
        The fact, in whole sentences. A paper may print it, so it names no argument, flag or command.
    values : mapping of str to JSON values
        The names and numbers in the statement.
    remedy : str
        What the user can do about it, in whole sentences, or ``""``. A paper never prints it.
    level : {"background", "note", "detail", "assumption", "warning"}
        How the finding bears on the verdict, which decides where reports show it.

        - ``"background"``: it is true, but could not change what the reader does. Only full reports and JSON hold it.
        - ``"note"``: it does not bear on the verdict. Reports list it at the end.
        - ``"detail"``: it adds to the verdict and is no reason to doubt it, such as the smallest detectable difference.
        - ``"assumption"``: the verdict rests on it or is limited by it. Reports show it right after the verdict.
        - ``"warning"``: it goes against the verdict, because the leading model is worse on part of the data or worse
          than using no model. Reports show it before the assumptions, and qualify the winner.

    Examples
    --------
    >>> finding = es.Finding("few_rows", "There are only 12 rows.", {"rows": 12}, remedy="Collect more.")
    >>> finding.text
    'There are only 12 rows. Collect more.'
    """

    code: str
    statement: str
    values: Mapping[str, object] = field(default_factory=dict, hash=False)
    _: KW_ONLY
    remedy: str = ""
    level: Level = "note"

    @property
    def text(self) -> str:
        """The statement, followed by the remedy."""
        return f"{self.statement} {self.remedy}".strip()

    @property
    def in_verdict(self) -> bool:
        """Whether reports show it with the verdict, and not among the notes."""
        return self.level not in ("note", "background")
