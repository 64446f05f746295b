"""The course's one progress bar."""

import os
from typing import Any

from tqdm.auto import tqdm


def progress(steps: Any = None, label: str = "", total: int | None = None) -> Any:
    """Wrap a loop in a bar that appears after a second and leaves when it is done.

    Set the environment variable TQDM_DISABLE to hide all bars.
    """
    hidden = bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar ignores it by itself
    return tqdm(steps, label, total, leave=False, delay=1, disable=hidden)
