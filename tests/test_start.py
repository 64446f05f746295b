"""start.py on a tiny stand-in course, offline; and the Jupyter settings on a real server."""

import ast
import json
import os
import shutil
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import psutil
import pytest
import requests
import websocket
from jupyter_client.session import Session

ROOT = Path(__file__).resolve().parent.parent
INSTALLING = "Installing requirements"
REAL_INDEX = "https://download.pytorch.org/whl/cpu"

# Stands in for ruff, mypy, pytest, JupyterLab and the tools: it reports its call, and can fail.
STAND_IN = """
import os, pathlib, sys
name = pathlib.Path(__file__).stem
print("ran", name, *sys.argv[1:], "| version {version} in", pathlib.Path.cwd().name)
sys.exit(3 if name == os.environ.get("FAILING") else 0)
"""


def write_wheel(folder, name, version, files, metadata=""):
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}"
    )
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def require_stand_ins(course, version):
    """pypi.txt stands in for PyPI: it has pip look at the course's folder, and nowhere else."""
    (course / "pypi.txt").write_text("--no-index\n-f .\n")
    write_wheel(course, "stand_ins", version, {"jupyterlab.py": STAND_IN.format(version=version)})
    (course / "requirements.txt").write_text(f"-r pypi.txt\nstand-ins=={version}\n")


def copy_start(folder, index="file:///no-index-here"):
    """Every start.py that installs anything comes from here, so none knows PyTorch's address."""
    text = (ROOT / "start.py").read_text().replace(REAL_INDEX, index)
    assert "pytorch.org" not in text and index in text
    (folder / "start.py").write_text(text)


def installed(course):
    """The packages in .venv, as name-version."""
    records = (course / ".venv").rglob("site-packages/*.dist-info")
    return {each.stem for each in records if not each.name.startswith(("pip-", "setuptools-"))}


def start(course, *args, status=0, **env):
    done = subprocess.run(
        [sys.executable, course / "start.py", *args],
        cwd=course.parent,
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def calls(output):
    return [line[4:].split(" |")[0] for line in output.splitlines() if line.startswith("ran ")]


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "my course"
    (folder / "tools").mkdir(parents=True)
    copy_start(folder)
    (folder / "pyproject.toml").touch()
    for kind, modules in {"edit": ["ruff"], "book": [], "test": ["mypy", "pytest"]}.items():
        files = {f"{module}.py": STAND_IN.format(version=1) for module in modules}
        write_wheel(folder, f"{kind}_tools", 1, files)
        (folder / f"requirements-{kind}.txt").write_text(f"{kind}-tools\n")
    for tool in ("export.py", "book.py", "refresh.py", "competition.py"):
        (folder / "tools" / tool).write_text(STAND_IN.format(version=0))
    require_stand_ins(folder, 1)
    return folder


def test_old_python_can_read_the_script():
    tree = ast.parse((ROOT / "start.py").read_text(), feature_version=(3, 6))
    assert "__future__" not in [getattr(node, "module", None) for node in tree.body]


@pytest.mark.parametrize(("minor", "supported"), [(10, False), (11, True), (14, True), (15, False)])
def test_unsupported_python_is_told_so(minor, supported):
    code = (
        "import hashlib, pathlib, re, runpy, shutil, subprocess, sys;"
        f"sys.version_info = (3, {minor}, 0); runpy.run_path('start.py')"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode == 0) == supported
    assert (f"3.11 to 3.14, and this is Python 3.{minor}" in done.stderr) != supported


def test_help_and_typos_install_nothing(course):
    assert "start.py student" in start(course, "--help")
    assert "Unknown command 'tset'" in start(course, "tset", status=1)
    assert not (course / ".venv").exists()


def test_commands(course):
    assert calls(start(course)) == ["jupyterlab --allow-root --ip=127.0.0.1"]
    checks = ["ruff check .", "ruff format --check .", "mypy", "pytest -k x"]
    assert calls(start(course, "test", "-k", "x")) == checks
    for failing in ("ruff", "mypy", "pytest"):
        output = start(course, "test", "-k", "x", status=1, FAILING=failing)
        assert calls(output) == checks
        assert f"Failed: {failing}" in output
    assert calls(start(course, "student")) == ["export"]
    assert calls(start(course, "refresh", "01", status=3, FAILING="refresh")) == ["refresh 01"]
    assert f"book out | version 0 in {course.parent.name}" in start(course, "html", "out")
    output = start(course, "competition", "score", "autumn", "inbox")
    assert f"competition score autumn inbox | version 0 in {course.parent.name}" in output


def test_tools_are_installed_by_the_commands_that_need_them(course):
    for command in ([], ["student"], ["competition"]):
        start(course, *command)
    expected = {"stand_ins-1"}
    assert installed(course) == expected
    for command, kind in [("html", "book"), ("refresh", "edit"), ("test", "test")]:
        start(course, command)
        expected.add(f"{kind}_tools-1")
        assert installed(course) == expected
    for command in ([], ["html"], ["refresh"], ["test"]):
        assert INSTALLING not in start(course, *command)


def test_the_course_still_opens_after_tools_failed_to_install(course):
    start(course)
    next(course.glob("book_tools*.whl")).unlink()
    assert "did not finish" in start(course, "html", status=1)
    output = start(course)
    assert "ran jupyterlab" in output and INSTALLING not in output


def test_a_students_folder_offers_only_what_it_has(course):
    shutil.rmtree(course / "tools")
    assert "start.py test" not in start(course, "--help")
    assert "needs the full course" in start(course, "test", status=1)
    assert not (course / ".venv").exists()
    assert "ran jupyterlab" in start(course)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="This is for Linux only")


@pytest.fixture
def cpu_index(course, tmp_path, monkeypatch):
    """A mock of PyTorch's index, and a pip with no settings. `asked` has the paths requested."""
    site = tmp_path / "index"
    (site / "torch").mkdir(parents=True)
    write_wheel(site / "torch", "torch", "1.0+cpu", {}, "Requires-Dist: sympy\n")
    write_wheel(course, "torch", "1.0", {}, "Requires-Dist: sympy\nRequires-Dist: cuda\n")
    for name in ("sympy", "cuda"):
        write_wheel(course, name, 1, {})
    with (course / "requirements.txt").open("a") as requirements:
        requirements.write("torch==1.0\n")

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            server.asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        server.asked, server.site = [], site
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        copy_start(course, address)
        for name in list(os.environ):
            if name.upper().startswith("PIP_") or name.upper().endswith("_PROXY"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("https_proxy", address)  # a request for a real index would end here
        yield server
        server.shutdown()
    assert all(path.startswith("/torch/") for path in server.asked)


@on_linux
def test_torch_comes_from_the_cpu_index_and_nothing_else_does(course, cpu_index):
    assert "ran jupyterlab" in start(course)
    assert installed(course) == {"stand_ins-1", "torch-1.0+cpu", "sympy-1"}
    cpu_index.asked.clear()
    start(course, "test")
    assert "torch-1.0+cpu" in installed(course) and not cpu_index.asked


@on_linux
@pytest.mark.parametrize("fault", ["missing", "cut off"])
def test_the_ordinary_torch_is_taken_if_the_cpu_index_fails(course, cpu_index, fault):
    wheel = next(cpu_index.site.glob("torch/*.whl"))
    if fault == "missing":
        shutil.rmtree(wheel.parent)
    else:
        wheel.write_bytes(wheel.read_bytes()[:100])
    output = start(course)
    assert cpu_index.asked and "ordinary build" in output and "ran jupyterlab" in output
    assert installed(course) == {"stand_ins-1", "torch-1.0", "sympy-1", "cuda-1"}


@on_linux
def test_a_source_of_the_users_own_is_respected(course, cpu_index):
    def leaves_the_index_alone(**env):
        (course / "pyproject.toml").write_text(f"# {env}")  # so that it installs again
        output = start(course, **env)
        return INSTALLING in output and "CPU build" not in output and not cpu_index.asked

    mine, settings = course.as_uri(), course / "pip.conf"
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"):
        assert leaves_the_index_alone(**{name: mine}), name
    assert leaves_the_index_alone(PIP_NO_INDEX="1")
    settings.write_text(f"[global]\nquiet = 1\n[install]\nindex_url = {mine}\n")
    assert leaves_the_index_alone(PIP_CONFIG_FILE=str(settings))
    with (course / "requirements.txt").open("a") as requirements:
        requirements.write(f"--find-links {mine}\n")
    assert leaves_the_index_alone()
    assert "torch-1.0" in installed(course)


def test_installs_only_when_something_changed(course):
    assert INSTALLING in start(course)
    assert INSTALLING not in start(course)
    (course / ".venv" / "mine.txt").touch()

    require_stand_ins(course, 2)
    assert "version 2" in start(course)
    (course / "pyproject.toml").write_text("# changed\n")
    assert INSTALLING in start(course)

    moved = course.rename(course.with_name("moved"))
    output = start(moved)
    assert INSTALLING in output and "version 2 in moved" in output
    assert INSTALLING not in start(moved)
    assert (moved / ".venv" / "mine.txt").exists()


def test_unfinished_install_recovers(course):
    wheel = next(course.glob("stand_ins*.whl"))
    hidden = wheel.rename(wheel.with_suffix(".hidden"))
    output = start(course, status=1)
    assert "did not finish" in output and not calls(output)

    # Cut off while unpacking: pip sees the package's name and version, but its code is missing.
    hidden.rename(wheel)
    packages = next((course / ".venv").rglob("site-packages"))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(packages, [name for name in archive.namelist() if "dist-info" in name])
    assert "ran jupyterlab" in start(course)


def test_broken_venv_is_set_aside_whole(course):
    (course / ".venv").mkdir()
    (course / ".venv" / "mine.txt").write_text("notes")
    assert "ran jupyterlab" in start(course)
    assert [path.read_text() for path in course.glob(".venv-old-*/mine.txt")] == ["notes"]


def until(condition):
    """Wait for a true result. The limit only keeps a failure from hanging."""
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.1)
    pytest.fail("waited in vain")


class Lab:
    """A client of a Jupyter server."""

    def __init__(self, info):
        self.url, self.token, self.pid = info["url"], info["token"], info["pid"]
        self.http = requests.Session()
        self.http.trust_env = False  # no proxy
        self.http.headers["Authorization"] = f"token {self.token}"

    def get(self, path, **options):
        return self.http.get(self.url + path, **options)

    def open(self, name):
        session = {"path": f"notebooks/{name}.ipynb", "type": "notebook"}
        return self.http.post(self.url + "api/sessions", json=session).json()["kernel"]["id"]

    def running(self):
        return {Path(session["path"]).stem for session in self.get("api/sessions").json()}

    def run(self, kernel, code):
        """Send code, and return the first thing that it prints."""
        url = f"ws{self.url[4:]}api/kernels/{kernel}/channels?token={self.token}"
        message = Session().msg("execute_request", {"code": code, "silent": False})
        socket = websocket.create_connection(url, timeout=120, http_no_proxy=["127.0.0.1"])
        with closing(socket):
            socket.send(json.dumps(message | {"channel": "shell"}, default=str))
            while (reply := json.loads(socket.recv()))["msg_type"] != "stream":
                assert reply["msg_type"] != "error", reply["content"]
        return reply["content"]["text"].strip()


@contextmanager
def serve(folder, **env):
    """The real JupyterLab, opened by start.py from this environment instead of a new one."""
    shutil.copy(ROOT / "start.py", folder)
    shutil.copytree(ROOT / ".jupyter", folder / ".jupyter", dirs_exist_ok=True)
    (folder / "notebooks").mkdir()
    for name in ("pyproject.toml", "notebooks/jupytext.toml"):
        shutil.copy(ROOT / name, folder / name)
    nbformat.write(nbformat.v4.new_notebook(), folder / "notebooks" / "00_start.ipynb")
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        env[name] = str(folder / "home")
    code = "import start, sys; start.PYTHON = start.Path(sys.executable); start.lab('--no-browser')"
    process = subprocess.Popen([sys.executable, "-c", code], cwd=folder, env=os.environ | env)
    try:
        # This page is written after the file that says where the server is.
        until(lambda: list(folder.glob("home/jpserver-*-open.html")) or process.poll() is not None)
        lab = Lab(json.loads(next(folder.glob("home/jpserver-*.json")).read_text()))
        until(lambda: any(c.status == "LISTEN" for c in psutil.Process(lab.pid).net_connections()))
        yield lab
        lab.http.post(lab.url + "api/shutdown")
        process.wait(120)
    finally:
        process.terminate()
        process.wait()


def test_lab_is_private_offline_and_opens_the_first_lesson(tmp_path):
    with serve(tmp_path) as lab:
        sockets = psutil.Process(lab.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
        assert lab.get("api/contents", headers={"Authorization": None}).status_code == 403
        assert lab.get("").url.split("?")[0].endswith("/lab/tree/notebooks/00_start.ipynb")
        assert lab.get("api/contents/notebooks/00_start.ipynb").json()["type"] == "notebook"
        assert '"news": {"disabled": true}' in lab.get("lab").text
        settings = lab.get("lab/api/settings/@jupyterlab/apputils-extension:notification").json()
        assert settings["schema"]["properties"]["fetchNews"]["default"] == "false"
        assert settings["schema"]["properties"]["checkForUpdates"]["default"] is False


def test_saving_an_unfolded_solution_leaves_the_script_alone(tmp_path):
    with serve(tmp_path) as lab:
        for name in ("01_data.ipynb", "01_data.py"):
            script = Path(shutil.copy(ROOT / "notebooks" / name, tmp_path / "notebooks"))
        before, written = script.read_text(encoding="utf-8"), script.stat().st_mtime_ns
        address = "api/contents/notebooks/01_data.ipynb"
        model = lab.get(address).json()
        folds = [cell["metadata"].pop("jupyter", None) for cell in model["content"]["cells"]]
        assert any(folds) and lab.http.put(lab.url + address, json=model).ok
    assert script.stat().st_mtime_ns > written and script.read_text(encoding="utf-8") == before


@pytest.fixture
def binder(tmp_path):
    """A server with Binder's settings and Binder's 2 GB."""
    (tmp_path / ".jupyter").mkdir()
    shutil.copy(ROOT / "binder" / "jupyter_server_config.py", tmp_path / ".jupyter")
    with serve(tmp_path, MEM_LIMIT=str(2 * 2**30), OMP_NUM_THREADS="8") as lab:
        yield lab


LESSON = "data = b'x' * 400 * 2**20\n"  # with the kernel itself, about as much as a real one
REPORT = "print(len(data) // 2**20, flush=True)\n"


@on_linux
def test_binder_frees_memory_for_six_lessons_in_a_row(binder):
    kernels = {name: binder.open(name) for name in "abcdef"}
    for name, kernel in kernels.items():  # those that wait their turn must survive
        assert binder.run(kernel, LESSON + REPORT) == "400"
        until(lambda name=name: len([other for other in binder.running() if other <= name]) <= 2)
    assert binder.running() == {"e", "f"}
    assert binder.run(kernel, "import os; print(os.environ['OMP_NUM_THREADS'])") == "1"


@on_linux
def test_binder_spares_busy_and_last_used_lessons(binder):
    busy, current, stale = map(binder.open, ["busy", "current", "stale"])
    binder.run(current, LESSON + REPORT)
    binder.run(stale, LESSON + REPORT)
    binder.run(current, REPORT)  # the student comes back to it
    binder.run(busy, LESSON + REPORT + "import time; time.sleep(3600)")
    until(lambda: len(binder.running()) < 3)
    assert binder.running() == {"busy", "current"}

    # Now the busy kernel is the one longest silent, and still another has to go.
    binder.run(current, REPORT)
    binder.run(binder.open("next"), LESSON + REPORT)
    until(lambda: len(binder.running()) < 3)
    assert binder.running() == {"busy", "next"}
    binder.http.post(f"{binder.url}api/kernels/{busy}/interrupt")
