"""The page's files, and what a browser may do with them."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

STATIC = Path(__file__).with_name("static")


def plotly_script() -> Path:
    """plotly.js, from the wheel that ships it. Importing the package would cost time and give nothing."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).with_name("package_data") / "plotly.min.js"


def security_policy(
    source: str, inline_scripts: Iterable[str] = (), inline_styles: Iterable[str] = ()
) -> str:
    """A Content-Security-Policy that allows `source` and these inline texts, and no other script or host."""
    directives = {
        "default-src": ["'none'"],
        "script-src": [source, *map(_fingerprint, inline_scripts)],
        # Plotly adds an empty style element, and fills it rule by rule.
        "style-src": [source, *map(_fingerprint, ["", *inline_styles])],
        "style-src-attr": ["'unsafe-inline'"],  # Plotly's SVG needs it; it can load and run nothing.
        "connect-src": [source],
        "img-src": [source, "data:", "blob:"],
        "base-uri": ["'none'"],
        "form-action": ["'none'"],
    }
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())


def _fingerprint(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
