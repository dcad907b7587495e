"""Numbers as papers print them: '85.3 ± 0.4', '85.3 (0.4)', '**85.3**', '85.3†', and a dash for none."""

import re

_NUMBER = r"[+\-−]?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:[eE][+-]?\d+)?"
_EMPHASIS = re.compile(r"\\(?:textbf|mathbf|underline|emph|textit|bf)|[*${}_†‡•◦●○↑↓]|\\(?=%)")
_WITH_SPREAD = re.compile(
    rf"({_NUMBER}) ?(%?)\s*(?:(?:±|\+/?-|\\pm)\s*{_NUMBER}\s*%?)?\s*(?:[(\[][\d\s.,;%±+/–−-]+[)\]])?"
)
_DASH = re.compile(r"[-–—−]+")


def first_number(cell: str) -> str:
    """The number without its emphasis and spread. Any other text stays as it is."""
    if _DASH.fullmatch(cell):
        return ""
    found = _WITH_SPREAD.fullmatch(_EMPHASIS.sub("", cell).strip())
    if found is None:
        return cell
    return f"{found[1]}%" if found[2] or found[0].endswith("%") else found[1]
