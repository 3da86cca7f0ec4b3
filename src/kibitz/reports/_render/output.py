"""Results to the terminal, to HTML and to files."""

from __future__ import annotations

import warnings
from pathlib import Path

from rich.console import Console

from kibitz._core.errors import KibitzError, KibitzWarning
from kibitz._core.files import StrPath, require_writable, write_file
from kibitz._core.result import Result, json_text
from kibitz.reports._render import charts, terminal
from kibitz.reports._render.views import view_of

_NO_IMAGES = "SVG and PNG files cannot be drawn under this limit on virtual memory (ulimit -v)"
_SINGLE_FILES = (".html", ".htm", ".json", ".csv", ".txt", ".svg", ".png")


def show(result: Result) -> None:
    """Print a result as its command does."""
    terminal.show(view_of(result).summary(result), Console(highlight=False))


def to_html(result: Result, *, embedded: bool = False) -> str:
    """The report as one page that opens offline. ``embedded`` wraps it for use inside another page."""
    from kibitz.reports._render import html

    document = view_of(result).document(result)
    return html.framed(document) if embedded else html.page(document)


def check_destination(path: StrPath) -> None:
    """Refuse a path that `write` could not write to."""
    require_writable(path, folder=not _names_a_file(Path(path)))


def write(result: Result, path: StrPath) -> Path:
    """Write the report, and return the path of the file to open.

    A folder gets ``report.html``, ``result.json``, the report's tables, and ``charts/`` with each chart as SVG and
    PNG. A path that ends in ``.html``, ``.json``, ``.csv``, ``.txt``, ``.svg`` or ``.png`` gets only the first file
    of that kind.
    """
    target = Path(path)
    check_destination(target)
    if _names_a_file(target):
        write_file(target, _single_file(result, target))
        return target
    from kibitz.reports._render import html

    document = view_of(result).document(result)
    files: dict[str, str | bytes] = {"report.html": html.page(document), "result.json": json_text(result)}
    files |= document.files
    figures = document.figures()
    if figures and not charts.can_draw():
        warnings.warn(_NO_IMAGES, KibitzWarning, stacklevel=2)
        figures = []
    for figure in figures:
        files |= {f"charts/{figure.name}{suffix}": image for suffix, image in charts.images(figure).items()}
    for name, content in files.items():
        write_file(target / name, content)
    return target / "report.html"


def _names_a_file(path: Path) -> bool:
    return path.suffix.lower() in _SINGLE_FILES


def _single_file(result: Result, target: Path) -> str | bytes:
    suffix = target.suffix.lower()
    if suffix == ".json":
        return json_text(result)
    if suffix in (".html", ".htm"):
        return to_html(result)
    document = view_of(result).document(result)
    if suffix in (".svg", ".png") and document.figures():
        if not charts.can_draw():
            raise KibitzError(f"cannot write {target}: {_NO_IMAGES}")
        return charts.images(document.figures()[0])[suffix]
    for name, content in document.files.items():
        if name.endswith(suffix):
            return content
    raise KibitzError(f"cannot write {target}: this report has no {suffix} file", hint="give a folder or an .html file")
