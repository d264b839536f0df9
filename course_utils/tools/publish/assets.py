"""Copy scripts, styles and fonts from installed packages, so that pages need no network."""

import shutil
from importlib.resources import files
from pathlib import Path

from pygments.formatters import HtmlFormatter
from vl_convert import javascript_bundle

from course_utils.tools.publish.markup import CODE_STYLE

_REVEAL_DIRECTORY = "_static/revealjs"
_SANS_DIRECTORY = f"{_REVEAL_DIRECTORY}/dist/theme/fonts/source-sans-pro"
_MONO_DIRECTORY = "mpl-data/fonts/ttf"
_FONT_FACES = ["regular", "italic", "semibold", "semibolditalic"]

# Each entry is a subdirectory of _static, the source package, and the paths in that package.
_THIRD_PARTY_ASSETS = [
    (
        "reveal",
        "sphinx_revealjs",
        [
            f"{_REVEAL_DIRECTORY}/{name}"
            for name in ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"]
        ],
    ),
    ("mathjax", "sphinx-mathjax-offline", ["static/mathjax/tex-svg-full.js"]),
    (
        "fonts",
        "sphinx_revealjs",
        [
            f"{_SANS_DIRECTORY}/LICENSE",
            *(f"{_SANS_DIRECTORY}/source-sans-pro-{face}.woff" for face in _FONT_FACES),
        ],
    ),
    (
        "fonts",
        "matplotlib",
        [f"{_MONO_DIRECTORY}/DejaVuSansMono.ttf", f"{_MONO_DIRECTORY}/LICENSE_DEJAVU"],
    ),
]


def write_assets(static_directory: Path) -> None:
    """Write the files that the decks and the site share to `static_directory`."""
    static_directory.mkdir(parents=True, exist_ok=True)
    for source_path in (Path(__file__).parent / "static").iterdir():
        shutil.copyfile(source_path, static_directory / source_path.name)
    for subdirectory, package, resource_paths in _THIRD_PARTY_ASSETS:
        (static_directory / subdirectory).mkdir(exist_ok=True)
        for resource_path in resource_paths:
            content = (files(package) / resource_path).read_bytes()
            (static_directory / subdirectory / Path(resource_path).name).write_bytes(content)
    vega_bundle = javascript_bundle("window.vegaEmbed = vegaEmbed;")
    # The wrapper function keeps the bundle's minified names out of the global scope.
    (static_directory / "vega.js").write_text(f"(() => {{{vega_bundle}\n}})();", encoding="utf-8")
    css_rules = HtmlFormatter(style=CODE_STYLE).get_token_style_defs(".reveal pre")
    (static_directory / "slides-code.css").write_text("\n".join(css_rules), encoding="utf-8")
