"""Every lesson and every slider in Chromium, with the server and its kernels on one core (Linux).

The lessons are run one after another and none is closed. Run this with the Python of the
environment that you want to measure.
"""

import threading
import time
from contextlib import suppress

import numpy as np
import psutil

from tests.lab import running_lab

from .common import show

BARE = """# %%
import ipywidgets, matplotlib.pyplot as plt, numpy as np

@ipywidgets.interact(k=ipywidgets.IntSlider(5, 0, 10, continuous_update=False))
def draw(k):
    for ax in plt.subplots(3, figsize=(9.6, 4))[1]:
        ax.plot(np.sin(k * np.linspace(0, 9, 150)))
    plt.show()
"""


def walk(lab, explorer):
    """Take each slider in turn to its low end and then to its high end, one press at a time.

    Returns the times of the presses that reach a new position, and of those that come back to one.
    """
    new, again = [], []
    for i, handle in enumerate(explorer.locator(".noUi-handle").all()):
        seen = {handle.get_attribute("aria-valuenow")}
        for key, end in [("ArrowLeft", "aria-valuemin"), ("ArrowRight", "aria-valuemax")]:
            while float(handle.get_attribute("aria-valuenow")) != float(handle.get_attribute(end)):
                seconds = lab.press(explorer, i, key)
                lab.page.wait_for_timeout(100)
                position = handle.get_attribute("aria-valuenow")
                (again if position in seen else new).append(seconds)
                seen.add(position)
    return new, again


def watch(server, samples):
    while server.is_running():
        with suppress(psutil.Error):
            kernels = [child.memory_info().rss / 2**20 for child in server.children(recursive=True)]
            samples.append(
                (max(kernels, default=0), sum(kernels) + server.memory_info().rss / 2**20)
            )
        time.sleep(0.1)


if __name__ == "__main__":
    with running_lab() as lab:
        server, samples, lessons, sliders = psutil.Process(lab.server.pid), [], [], []
        for thread in server.threads():
            psutil.Process(thread.id).cpu_affinity([0])
        threading.Thread(target=watch, args=(server, samples), daemon=True).start()
        names = [path.stem for path in sorted(lab.folder.glob("notebooks/*.ipynb"))]
        lab.write("bare", BARE)
        films = []
        for name in ["bare", *names]:
            lab.open(name)
            samples.clear()
            start = time.perf_counter()
            lab.run_all()
            row = {"Lesson": name, "Run All (s)": round(time.perf_counter() - start)}
            lab.explorers().first.wait_for()
            for explorer in lab.explorers().all():
                times, again = walk(lab, explorer)
                labels = ", ".join(
                    filter(None, explorer.locator(".widget-label").all_inner_texts())
                )
                sliders.append(
                    {"Lesson": name, "Sliders": labels, "Median (s)": round(np.median(times), 2)}
                    | {"Slowest (s)": round(max(times), 2)}
                    | {"Seen before (s)": round(np.median(again), 2) if again else ""}
                )
            for film in lab.films().all():
                frames = np.array(lab.play(film, 10))
                films.append(
                    {"Lesson": name, "Frames a second": round(1 / np.diff(frames).mean())}
                    | {"Frames after the pause": (frames > 0).sum()}
                )
            lab.command("docmanager:save")
            largest, total = np.max(samples, axis=0).astype(int)
            lessons.append(
                row | {"Largest kernel (MB)": largest, "All with the server (MB)": total}
            )
    show("Lessons", lessons[1:])
    show("From key press to decoded picture", sliders)
    show("Play buttons", films)
