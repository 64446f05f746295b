"""Save solutions folded, so that showing one to a class changes no file."""

from typing import Any


def fold_solutions(model: dict[str, Any], **_: object) -> None:
    if model["type"] != "notebook":
        return
    for cell in model["content"]["cells"]:
        if "solution" in cell["metadata"].get("tags", []):
            cell["metadata"].setdefault("jupyter", {})["source_hidden"] = True
            cell["metadata"] = dict(sorted(cell["metadata"].items()))  # the order in a script


c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.ContentsManager.pre_save_hook = fold_solutions
