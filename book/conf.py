"""Sphinx's settings for the book. tools/book.py gathers the pages, and then runs Sphinx."""

from importlib.resources import files

project = html_title = "Quantum optical reservoir computing"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
source_suffix = {".md": "myst-nb", ".ipynb": "myst-nb"}

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 6
nb_execution_mode = "off"
nb_merge_streams = True
nb_render_image_options = {"alt": "The figure that the code above draws"}

default_role = "literal"  # `name` in a docstring is code
autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    # scikit-learn adds these to every estimator
    "exclude-members": ",".join(
        f"set_{method}_request" for method in ("fit", "predict", "score", "transform")
    ),
}
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
napoleon_use_ivar = True
strip_signature_backslash = True  # or `outcomes_` loses its underscore
toc_object_entries_show_parents = "hide"

# This one file of MathJax has every TeX extension, and draws letters as shapes, so needs no fonts.
MATHJAX = files("mathjax") / "static/mathjax"
mathjax_path = "tex-svg-full.js"
mathjax3_config = {"options": {"enableMenu": False}}  # its entries would load more files

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "navbar_persistent": [],  # a second search box
    "footer_content_items": [],
}
html_context = {"default_mode": "light"}
html_static_path = ["static", str(MATHJAX / "es5" / mathjax_path), str(MATHJAX / "LICENSE")]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_copy_source = False
html_show_copyright = False
html_use_index = html_domain_indices = False  # search does their job
