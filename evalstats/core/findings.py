"""Something that the reader of a result should know."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True)
class Finding:
    """A fact about the input or the result, as a code with values and as text.

    Attributes
    ----------
    code : str
        A fixed name for this kind of finding, such as ``"rare_class"``. Scripts should test this and not the text.
    text : str
        The finding in whole sentences.
    values : mapping of str to JSON values
        The names and numbers that the text speaks of.
    in_verdict : bool
        Whether reports show it beside the verdict, as they do an assumption, and not among the notes.

    Examples
    --------
    >>> es.Finding("few_rows", "There are only 12 rows.", {"rows": 12}).values
    {'rows': 12}
    """

    code: str
    text: str
    values: Mapping[str, object] = field(default_factory=dict, hash=False)
    _: KW_ONLY
    in_verdict: bool = False
