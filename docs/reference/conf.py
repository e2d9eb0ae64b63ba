"""The API reference, which Sphinx makes from the docstrings."""

from sphinx.ext.napoleon import GoogleDocstring

project = "bodies"
extensions = ["sphinx.ext.autodoc"]
default_role = "code"
autodoc_default_options = {
    "members": True,
    "inherited-members": "object, Sequence, BaseException, str, dict",
}
autodoc_member_order = "groupwise"
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
html_theme = "nature"
html_show_copyright = False


def read_sections(app, what, name, thing, options, lines):
    """Napoleon itself would take all before a property's "Default:" for its type."""
    if what in ("class", "function", "method"):
        lines[:] = GoogleDocstring(lines).lines()


def setup(app):
    app.connect("autodoc-process-docstring", read_sections)
