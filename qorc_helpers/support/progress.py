"""The course's one progress bar."""

import os
import sys
from html import escape
from io import StringIO
from typing import Any

from tqdm import tqdm


class _NotebookBar(tqdm):
    """A bar as an ordinary output, which is emptied at the end.

    tqdm's own notebook bar is a widget: a reopened notebook shows an error in its place, and it
    stays, in red, when a loop rightly stops early.
    """

    _output: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        from IPython.display import HTML, display

        text = self.format_meter(**self.format_dict | {"ncols": 0})  # the figures, without a bar
        filled = f'value="{self.n}" max="{self.total}"' if self.total else ""
        bar = HTML(f"<progress {filled}></progress> {escape(text)}")
        if self._output:
            self._output.update(bar)
        else:
            self._output = display(bar, display_id=True)

    def close(self) -> None:
        super().close()
        if self._output:
            self._output.update({"text/html": ""}, raw=True)
            self._output = None


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")  # a script shouldn't pay for importing it
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def progress(steps: Any = None, label: str = "", total: int | None = None) -> Any:
    """Wrap a loop in a bar that appears after a second and leaves when it is done.

    Without `steps`, use it in a ``with`` block and call ``update()``; the count may end short of
    `total` or past it. Set the environment variable TQDM_DISABLE to hide all bars.
    """
    options: Any = {"leave": False, "delay": 1, "disable": bool(os.environ.get("TQDM_DISABLE"))}
    if _in_notebook():  # the file swallows the cursor movements meant for a terminal
        return _NotebookBar(steps, label, total, file=StringIO(), **options)
    return tqdm(steps, label, total, **options)
