"""A document as one HTML page that needs no network."""

from __future__ import annotations

import functools
import html
import subprocess
import sys
import warnings
from importlib import metadata
from itertools import groupby
from typing import Any

import jinja2
from markupsafe import Markup

from kibitz._core.cache import cached
from kibitz._core.errors import KibitzWarning
from kibitz._core.version import __version__
from kibitz.reports._render.charts import specification
from kibitz.reports._render.document import Document


def render(template: str, **context: Any) -> str:
    """Fill a template of ``templates/``. Values are escaped."""
    return _environment().get_template(template).render(version=__version__, **context)


def page(document: Document) -> str:
    """The whole page, with the chart library inlined once if there are charts."""
    script = Markup(_chart_library()) if document.figures() else ""
    return render("document.html", document=document, chart_library=script)


def framed(document: Document) -> str:
    """The page in a frame, so that its styles and scripts stay out of the notebook around it."""
    return f'<iframe srcdoc="{html.escape(page(document))}" style="width:100%;height:640px;border:0"></iframe>'


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kibitz.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["specification"] = specification
    environment.filters["by_kind"] = lambda blocks: [
        (kind, list(run)) for kind, run in groupby(blocks, lambda block: type(block).__name__)
    ]
    return environment


def _chart_library() -> str:
    def bundle() -> bytes:
        # The bundler keeps over 100 MB for as long as its process lives, and it is needed only once.
        code = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle(None).encode())"
        return subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, check=True).stdout

    try:
        script = cached(f"scripts/vega-{metadata.version('vl-convert-python')}", bundle)
    except subprocess.CalledProcessError:
        message = "the page has no charts: their library could not be built, as happens under a tight ulimit -v"
        warnings.warn(message, KibitzWarning, stacklevel=2)
        return ""
    return script.decode().replace("</script", r"<\/script")
