"""What a report holds, read through a template of our own. No figure is drawn, so this is quick."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import evalstats as es
from tests.reporting.designs import passed_gate

AS_JSON = """
{% set found = [] %}
{% for block in document.blocks %}
  {% set own = {"kind": block | kind} %}
  {% for name in "key caption answer headline lines items text part".split() if block[name] is defined %}
    {% set _ = own.update({name: block[name]}) %}
  {% endfor %}
  {% if own.kind == "paragraph" %}
    {% set cited = block.parts | reject("string") | map(attribute="short") | list %}
    {% set _ = own.update(text=block.parts | select("string") | join, cited=cited) %}
  {% elif own.kind == "table" %}
    {% set _ = own.update(titles=block.columns | map(attribute="title") | list, rows=[]) %}
    {% for row in block.rows %}
      {% set _ = own.rows.append([]) %}
      {% for cell in row %}
        {% set numbers = dict(value=cell.value | string, bold=cell.bold | int) %}
        {% set _ = own.rows[-1].append(dict(numbers, text=cell.text, mark=cell.mark, interval=cell.interval)) %}
      {% endfor %}
    {% endfor %}
  {% endif %}
  {% set _ = found.append(own) %}
{% endfor %}
{{ found | tojson }}
"""


def blocks(result, full=True, names=None):
    """Each has its `kind`, and the attributes that docs/reports.md lists for that kind."""
    with TemporaryDirectory() as folder:
        Path(folder, "html").mkdir()
        Path(folder, "html", "report.html.j2").write_text(AS_JSON)
        path = es.report(result, Path(folder, "report.html"), names=names, full=full, template_dir=folder)
        text = path.read_text("utf-8")
    return json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))


def verdict(result):
    return blocks(result)[0]


def figures(result):
    return [block.key for block in blocks(result) if block.kind == "figure"]


def tables(result):
    """By key, each table's cells by column."""
    found = (block for block in blocks(result) if block.kind == "table")
    return {table.key: dict(zip(table.titles, zip(*table.rows, strict=True), strict=True)) for table in found}


def table(result, key):
    return next((block for block in blocks(result) if block.kind == "table" and block.key == key), None)


def texts(cells):
    return [cell.text for cell in cells]


def values(cells):
    """Unrounded."""
    return [float(cell.value) for cell in cells]


def in_markdown(text, folder):
    """A user's text as a Markdown template prints it."""
    (folder / "markdown").mkdir()
    (folder / "markdown" / "report.md.j2").write_text("{{ document.title }}")
    comment = es.report(passed_gate(), folder / "r.md", title=text, template_dir=folder).read_text("utf-8")
    return comment.removeprefix("<!-- evalstats gate -->\n")
