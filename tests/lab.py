"""Drive JupyterLab in headless Chromium, on a copy of the lessons."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import jupytext
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
NAMES = "chromium", "chromium-browser", "google-chrome"
BROWSER = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NOTEBOOK = ".jp-NotebookPanel:not(.lm-mod-hidden)"


class Lab:
    def __init__(self, page, address, token, folder, server):
        self.page, self.address, self.token = page, address, token
        self.folder, self.server = folder, server

    def write(self, name, script):
        """Add a notebook, given as a percent script."""
        notebook = jupytext.reads(script, "py:percent")
        notebook.metadata = {"kernelspec": {"name": "python3", "display_name": "Python"}}
        jupytext.write(notebook, self.folder / f"notebooks/{name}.ipynb")

    def open(self, lesson):
        self.page.goto(f"{self.address}/lab/tree/notebooks/{lesson}.ipynb?reset&token={self.token}")
        self.page.wait_for_function(
            """name => {
                const panel = window.jupyterapp?.shell.currentWidget;
                return panel?.context?.path.includes(name) && panel.context.isReady
                    && panel.sessionContext.session?.kernel?.status == 'idle';
            }""",
            arg=lesson,
        )

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        self.command("notebook:run-all-cells")
        assert self.page.locator(f"{NOTEBOOK} [data-mime-type$='jupyter.stderr']").count() == 0

    def upload(self, name, text):
        """Choose a file of the user's own computer with the upload button."""
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name="Upload CSV").click()
        chooser.value.set_files(path)

    def run_cell(self, piece, replacement=None):
        """Run the first code cell that holds `piece`, after any edit. Returns its output."""
        number = self.page.evaluate(
            """([piece, replacement]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const number = notebook.widgets.findIndex(
                    ({model}) => model.type == 'code' && model.sharedModel.source.includes(piece));
                const cell = notebook.widgets[number].model.sharedModel;
                if (replacement) cell.setSource(cell.source.replace(piece, replacement));
                notebook.activeCellIndex = number;
                return number;
            }""",
            [piece, replacement],
        )
        self.command("notebook:run-cell")
        cell = self.page.locator(f"{NOTEBOOK} .jp-Cell[data-windowed-list-index='{number}']")
        return cell.locator(".jp-OutputArea")

    def kernel(self, action):
        """`action` is "restartKernel" or "shutdown"."""
        self.page.evaluate(f"() => jupyterapp.shell.currentWidget.sessionContext.{action}()")

    def explorers(self):
        boxes = self.page.locator(f"{NOTEBOOK} .widget-vbox:has(.noUi-handle)")
        return boxes.filter(has_not=self.page.locator(".widget-play"))

    def films(self):
        return self.page.locator(f"{NOTEBOOK} .widget-vbox:has(.widget-play)")

    def play(self, film, seconds):
        """Play and pause. Returns the times of the frames in seconds, counted from the pause."""
        film.scroll_into_view_if_needed()
        film.evaluate(
            """box => {
                window.shown = [];
                box.onclick = () => window.clicked = performance.now();
                box.querySelector('img').onload = () => shown.push(performance.now());
            }"""
        )
        for wait in (seconds, 2):
            film.locator(".widget-play button").first.click()
            self.page.wait_for_timeout(1000 * wait)
        return self.page.evaluate("shown.map(time => (time - clicked) / 1000)")

    def press(self, explorer, slider, key):
        """Press a key on a slider, and return the seconds until a new picture is decoded."""
        handle = explorer.locator(".noUi-handle").nth(slider)
        explorer.scroll_into_view_if_needed()
        handle.focus()
        explorer.evaluate(
            """box => { window.redrawn = new Promise((done, fail) => {
                let pressed;
                addEventListener('keydown', () => pressed = performance.now(),
                                 {capture: true, once: true});
                box.addEventListener('load', () => done(performance.now() - pressed),
                                     {capture: true, once: true});
                setTimeout(() => fail('no new picture'), 60000);
            }) }"""
        )
        handle.press(key)
        return explorer.evaluate("() => window.redrawn") / 1000


@contextmanager
def running_lab(width=1280, height=900, our_settings=True, **environment):
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        folder, token = Path(name), secrets.token_hex(16)
        shutil.copytree(ROOT / "notebooks", folder / "notebooks")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        settings = folder / ".settings"
        shutil.copytree(ROOT / ".jupyter", settings)
        if not our_settings:
            (settings / "jupyter_server_config.json").unlink()
        env = os.environ | environment
        env |= {"JUPYTER_CONFIG_DIR": str(settings), "JUPYTER_TOKEN": token}
        env.pop("JUPYTER_CONFIG_PATH", None)  # start.py points it at the course's own settings
        env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
        options = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1"]
        command = [sys.executable, "-m", "jupyterlab", *options, f"--port={port}"]
        log = folder / ".log"
        with log.open("w") as output:
            server = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + 120
            while "is running at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=BROWSER, args=QUIET)
                page = browser.new_page(viewport={"width": width, "height": height})
                page.set_default_timeout(120_000)
                yield Lab(page, f"http://127.0.0.1:{port}", token, folder, server)
        finally:
            server.terminate()
            server.wait(60)
