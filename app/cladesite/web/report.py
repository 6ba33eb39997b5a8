"""A model's report as one file, which runs the page's own modules and needs no server."""

import base64
import html
import json
import posixpath
import re
from string import Template

from pydantic_core import to_json

from cladesite.services.logos import node_logos
from cladesite.services.models import Models
from cladesite.web.assets import STATIC, plotly_script, security_policy

_ENTRY = "report/standalone.js"
_STYLES = ("style/base.css", "style/parts.css")
_IMPORT = re.compile(r'(?<= from ")\.\.?/[^"]+')


def report_html(models: Models, reference: str) -> str:
    details = models.details(reference)
    pinned = f"{details.name}@{details.version}"
    nodes = [member.name for member in details.members if member.role in ("node", "organism")]
    data = {"details": details, "logos": [(node, node_logos(models, pinned, node)) for node in nodes]}
    scripts = {
        "plotly": plotly_script().read_text("utf-8"),
        "modules": json.dumps({"imports": _modules_as_urls(_ENTRY)}),
        "start": f'import "{_ENTRY}";',
    }
    style = "".join((STATIC / name).read_text("utf-8") for name in _STYLES)
    return Template((STATIC.parent / "report.html").read_text("utf-8")).substitute(
        scripts,
        title=html.escape(pinned),
        policy=security_policy("data:", scripts.values(), [style]),
        style=style,
        # With no "<" left, no name can end the script element that holds the data.
        data=to_json(data, inf_nan_mode="null").decode().replace("<", "\\u003c"),
    )


def _modules_as_urls(entry: str) -> dict[str, str]:
    """An import map of a module and all it needs. A data URL has no folder, so imports get full names."""
    urls: dict[str, str] = {}

    def add(name: str) -> str:
        if name not in urls:
            folder = posixpath.dirname(name)
            source = (STATIC / name).read_text("utf-8")
            source = _IMPORT.sub(lambda path: add(posixpath.normpath(f"{folder}/{path[0]}")), source)
            urls[name] = f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
        return name

    add(entry)
    return urls
