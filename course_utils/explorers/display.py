"""An explorer's notebook output: interactive where Vega runs, and a static image elsewhere."""

import json
from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO, StringIO
from string import Template
from typing import Any
from uuid import uuid4

import pandas as pd

from course_utils.palette import GREY

MIME_TYPE = "application/vnd.vega.v5+json"

Spec = dict[str, Any]

# The URL of the Vega script. Only `cloud.connect` sets it, because Colab has no Vega renderer.
vega_url = ""

# The SVG scales down to the window's width, and each slider is on the same line as its label.
_STYLE_SHEET = (
    ".vega-embed { display: block; width: 100%; max-width: 820px }"
    ".vega-embed svg.marks { max-width: 100%; height: auto }"
    ".vega-embed .vega-bind label { display: flex; flex-wrap: wrap; align-items: center }"
    ".vega-embed .vega-bind-name { width: 240px }"
    ".vega-embed .vega-bind input { flex: 1 1 200px; height: 22px }"
)
# Colab gives each output its own iframe, so each must be able to load Vega.
_HTML = Template("""<div id="$id">Drawing the explorer…</div>
<script>
(window.courseVega ??= new Promise((onload, onerror) => {
  document.head.append(
    Object.assign(document.createElement("script"), { src: $url, onload, onerror }));
})).then(() => vegaEmbed("#$id", $spec, { defaultStyle: $style }), () => {
  delete window.courseVega;
  document.getElementById("$id").textContent =
    "The explorer needs " + $url + ", which did not load. Run this cell again.";
});
</script>""")


@dataclass(frozen=True, repr=False)
class Explorer:
    """A figure with sliders, shown when it is the last expression of a cell.

    Attributes
    ----------
    spec : dict
        The Vega specification, with its tables inline.
    """

    spec: Spec

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The figure's data tables, by name."""
        inline_sources = (source for source in self.spec["data"] if "values" in source)
        return {
            source["name"]: pd.read_csv(StringIO(source["values"])) for source in inline_sources
        }

    def __repr__(self) -> str:
        return self.spec["description"]

    def _repr_mimebundle_(self, **_: object) -> tuple[Spec, Spec]:
        if vega_url:
            return {"text/html": _render_html(self.spec), "text/plain": repr(self)}, {}
        metadata = {
            MIME_TYPE: {"embed_options": {"defaultStyle": _STYLE_SHEET}},
            # JupyterLab saves a transparent image with black text, for viewers without Vega.
            "needs_background": "light",
        }
        return {MIME_TYPE: self.spec, "text/plain": repr(self)}, metadata


def _render_html(spec: Spec) -> str:
    values = {"url": vega_url, "spec": spec, "style": _STYLE_SHEET}
    # Escape "<", so that "</script>" in a label does not end the script element.
    escaped_values = {
        name: json.dumps(value).replace("<", r"\u003c") for name, value in values.items()
    }
    return _HTML.substitute(escaped_values, id=f"explorer-{uuid4().hex}")


def add_static_images(notebook: Spec) -> None:
    """Add a static PNG image to each explorer's output, for GitHub and for untrusted notebooks.

    This needs vl-convert, from the ``build`` extra. It is large, so learners do not install it.

    Parameters
    ----------
    notebook : nbformat.NotebookNode
        An executed notebook, which is changed in place.

    Examples
    --------
    >>> import nbformat
    >>> add_static_images(nbformat.v4.new_notebook())
    """
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            if spec := output.get("data", {}).get(MIME_TYPE):
                output["data"]["image/png"] = b64encode(_render_static_image(spec)).decode()
                output["metadata"]["image/png"] = {"width": spec["width"]}


def _render_static_image(spec: Spec) -> bytes:
    from PIL import Image
    from vl_convert import vega_to_png

    note = {
        "text": "A still picture. To get its slider, run the lesson from the top in JupyterLab.",
        **{"y": spec["height"] + 12, "fill": GREY, "fontSize": 14, "fontStyle": "italic"},
    }
    encoding = {name: {"value": value} for name, value in note.items()}
    marks = [*spec["marks"], {"type": "text", "encode": {"enter": encoding}}]
    static_spec = {**spec, "marks": marks, "height": spec["height"] + 24, "background": "white"}
    image = Image.open(BytesIO(vega_to_png(static_spec, scale=1.5)))
    buffer = BytesIO()
    # A 256-colour palette makes the file several times smaller.
    image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        buffer, "PNG", optimize=True
    )
    return buffer.getvalue()
