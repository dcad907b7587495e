"""Finding and filling the templates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError
from markupsafe import Markup

from evalstats.core.errors import EvalstatsError
from evalstats.reporting.document import block_kind, side_by_side

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the templates inside the package; a checkout has them beside it.
_OWN_FOLDERS = [_PACKAGE / "templates", _PACKAGE.parent / "templates"]


@dataclass(frozen=True)
class Templates:
    """One format's templates. Every value that they print goes through `escape`, unless it is marked safe."""

    escape: Callable[[str], str]
    override: Path | None = None
    angle_brackets: bool = False  # <% %> and << >> in place of braces, which LaTeX uses

    def render(self, name: str, **values: object) -> str:
        # The user's folder is read afresh, since they are likely to be editing it.
        environment = _environment(self) if self.override else _cached_environment(self)
        try:
            return environment.get_template(name).render(values)
        except TemplateError as error:
            if self.override is None:
                raise
            where = f"{getattr(error, 'name', None) or name}, line {getattr(error, 'lineno', '?')}"
            raise EvalstatsError(
                f"A template in {self.override} failed ({where}): {error}. Correct or remove it.",
                code="template_failed",
            ) from error


def _environment(templates: Templates) -> Environment:
    delimiters = (
        ("<%", "%>", "<<", ">>", "<#", "#>") if templates.angle_brackets else ("{%", "%}", "{{", "}}", "{#", "#}")
    )

    def escaped(value: object) -> str:
        if isinstance(value, Markup):
            return value
        return templates.escape(value if isinstance(value, str) else str(value))  # str() would strip a `Latex`

    environment = Environment(
        *delimiters,
        loader=FileSystemLoader([templates.override, *_OWN_FOLDERS] if templates.override else _OWN_FOLDERS),
        finalize=escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["kind"] = block_kind
    environment.filters["side_by_side"] = side_by_side
    return environment


_cached_environment = cache(_environment)
