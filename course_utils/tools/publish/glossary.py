"""Add the glossary's terms to the site's search index."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx


def index_terms(app: Sphinx, doctree: nodes.document) -> None:
    """Add a main index entry for each term's row. Sphinx's search ranks those entries first."""
    if app.env.docname != "notebooks/glossary":
        return
    for table_body in doctree.findall(nodes.tbody):
        for row in table_body.findall(nodes.row):
            term = row[0].astext()
            anchor = nodes.make_id(f"term {term}")
            row["ids"].append(anchor)
            # "Average precision (AP)" is indexed under both names.
            names = filter(None, map(str.strip, re.split("[(),;]", term)))
            entries = [("single", name, anchor, "main", None) for name in names]
            doctree.append(addnodes.index(entries=entries))
