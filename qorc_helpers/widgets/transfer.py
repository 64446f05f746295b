"""Files between the browser and the kernel: an upload button and a download link."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets
import traitlets
from IPython.display import HTML

MB = 10**6
MAX_UPLOAD = 50 * MB  # .jupyter/jupyter_server_config.json lets a message be a little larger
INSTEAD = "Drag it into JupyterLab's file browser, beside this notebook. Give FilePicker its name."


class Upload(NamedTuple):
    """A file that was chosen in the browser. Its content comes later, or never."""

    name: str
    size: int
    content: bytes | None = None

    def read(self) -> bytes:
        """The content, or a ValueError that says why there is none."""
        if self.size > MAX_UPLOAD:
            raise ValueError(
                f"It has {self.size / MB:,.1f} MB, over the limit of {MAX_UPLOAD // MB} MB for an "
                f"upload. {INSTEAD}"
            )
        if self.content is None:
            raise ValueError(
                f"Its {self.size / MB:.1f} MB have not arrived yet. If this message stays, the "
                f"file is too large for this server; the usual limit is 10 MB. {INSTEAD}"
            )
        return self.content


class _Announcer(ipywidgets.Label):
    """Never shown. The browser sends this trait as plain JSON, which drops a file's content."""

    files = traitlets.List[dict]().tag(sync=True)


def upload_button(receive: Callable[[Upload], None]) -> ipywidgets.FileUpload:
    """A button for one upload. It calls `receive` with the name and size, then with the content.

    A server drops a message that is over its limit, and tells nobody. So a link in the browser
    copies the choice to a second widget, whose small message goes first and always gets through.
    A button whose message was dropped sends no more: make a new one for the next upload.
    """
    button, announcer = ipywidgets.FileUpload(description="Upload CSV"), _Announcer()
    link = ipywidgets.jsdlink((button, "value"), (announcer, "files"))

    def announced(change: Any) -> None:
        for file in change.new:  # none, when a reloaded page makes the link again
            receive(Upload(file["name"], file["size"]))

    def arrived(change: Any) -> None:
        (file,) = change.new
        receive(Upload(file.name, file.size, bytes(file.content)))
        for widget in (link, announcer, button):
            widget.close()  # or every file would stay in memory

    announcer.observe(announced, "files")
    button.observe(arrived, "value")
    return button


def download_link(path: str | Path) -> HTML:
    """A link that downloads a file as it is now. It holds the content, so it needs no server."""
    path = Path(path)
    name, content = escape(path.name), b64encode(path.read_bytes()).decode()
    return HTML(
        f'<a class="mathjax_ignore tex2jax_ignore" download="{name}" '
        f'href="data:application/octet-stream;base64,{content}">Download {name}</a>'
    )
