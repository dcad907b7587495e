"""Text that is LaTeX on purpose. Every other format sees only its plain text."""

from typing import Self


class Latex(str):
    r"""A display name or a caption that is LaTeX on purpose. Plain strings stay text in every format.

    Parameters
    ----------
    markup : str
        What a LaTeX file gets, unchanged.
    text : str, optional
        What every other format gets, as plain text. By default, `markup`.

    Examples
    --------
    >>> name = es.Latex("$k$-NN", text="k-NN")
    >>> name.markup, str(name)
    ('$k$-NN', 'k-NN')
    """

    def __new__(cls, markup: str, text: str | None = None) -> Self:
        return super().__new__(cls, markup if text is None else text)

    def __init__(self, markup: str, text: str | None = None) -> None:
        self.markup = markup


class Joined(str):
    """Several texts in a row. Unlike an f-string, it remembers which of them are `Latex`."""

    parts: tuple[str, ...]

    def __new__(cls, *parts: str) -> Self:
        self = super().__new__(cls, "".join(parts))
        self.parts = parts
        return self
