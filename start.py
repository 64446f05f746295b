"""Set the course up in .venv if needed, then open it.

python start.py                       open JupyterLab at the first lesson
python start.py --no-browser          the same, with any options of JupyterLab
python start.py test [pytest args]    check style and types, and run the tests
python start.py student [folder]      write copies of the lessons without solutions
python start.py html [folder]         write the course as static web pages
python start.py refresh [lessons]     run lessons again and store their outputs
python start.py competition make FOLDER                 set a class competition
python start.py competition score FOLDER SUBMISSIONS    mark the students' forecasts
"""

# Standard library only, in syntax that Python 3.6 can read, so that it gets as far as the message.
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 14)
if not OLDEST <= sys.version_info[:2] <= NEWEST:
    sys.exit(
        "This course needs Python {}.{} to {}.{}, and this is Python {}.{}.\n"
        "Install one of those and run start.py with it.".format(
            *OLDEST, *NEWEST, *sys.version_info[:2]
        )
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "course-installed"


def run(*args: str, cwd: Path | None = ROOT) -> int:
    """Run the course's Python, as if .venv were activated, and return its exit status."""
    env = dict(os.environ, VIRTUAL_ENV=str(VENV), JUPYTER_PREFER_ENV_PATH="1")
    for name, folder in [("PATH", PYTHON.parent), ("JUPYTER_CONFIG_PATH", ROOT / ".jupyter")]:
        env[name] = os.pathsep.join(filter(None, [str(folder), env.get(name)]))
    with subprocess.Popen([str(PYTHON), *args], cwd=cwd, env=env) as child:
        # Ctrl-C reaches the child too. Let it answer: JupyterLab asks before it stops.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        on_terminate = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        status = child.wait()
        signal.signal(signal.SIGINT, on_interrupt)
        signal.signal(signal.SIGTERM, on_terminate)
    return status


def venv_works() -> bool:
    """Whether .venv has a supported Python that starts, and pip."""
    check = f"import pip, sys; sys.exit(not {OLDEST} <= sys.version_info[:2] <= {NEWEST})"
    try:
        return subprocess.run([str(PYTHON), "-I", "-c", check], capture_output=True).returncode == 0
    except OSError:
        return False


def make_venv() -> None:
    """Make a new .venv. One that is in the way may hold someone's files, so it is only renamed."""
    if os.path.lexists(VENV):
        aside = VENV.rename(ROOT / f".venv-old-{time.time_ns()}")
        print(f"The old .venv doesn't work. It is now {aside.name}; delete it when you like.")
    print("Making .venv", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("Could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")


def set_up() -> None:
    """Install, unless these requirements were installed to the end, in this very folder."""
    if not venv_works():
        make_venv()
    wanted = hashlib.sha256(os.fsencode(ROOT))
    for name in ("requirements.txt", "pyproject.toml"):
        wanted.update((ROOT / name).read_bytes())
    if STAMP.exists() and STAMP.read_text() == wanted.hexdigest():
        return
    STAMP.unlink(missing_ok=True)
    # pip writes INSTALLER last, yet takes a package that was cut off before that for complete.
    for pattern in ("lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info"):
        for record in list(VENV.glob(pattern)):
            if not (record / "INSTALLER").exists():
                shutil.rmtree(record)
    print("Installing the course. The first time, this takes a few minutes.", flush=True)
    if run("-m", "pip", "install", "--disable-pip-version-check", "-r", "requirements.txt"):
        sys.exit("The install did not finish (see above). Run the same command to carry on.")
    STAMP.write_text(wanted.hexdigest())


def lab(*options: str) -> int:
    """Open JupyterLab. The first lesson and the offline settings are in .jupyter/."""
    address = [] if any(option.startswith("--ip") for option in options) else ["--ip=127.0.0.1"]
    return run("-m", "jupyterlab", "--allow-root", *address, *options)


def test(*options: str) -> int:
    """Run every check, even after one has failed, and name those that did."""
    checks = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]]
    failed = [" ".join(check) for check in [*checks, ["pytest", *options]] if run("-m", *check)]
    if failed:
        print("Failed:", "; ".join(failed), file=sys.stderr)
    return 1 if failed else 0


def tool(script: str, *args: str) -> int:
    """Run a script of tools/ from the user's own folder, where their relative paths make sense."""
    return run(str(ROOT / "tools" / script), *args, cwd=None)


def main(args: list[str]) -> int:
    commands = {
        "lab": lab,
        "test": test,
        "student": lambda *rest: tool("export.py", "student", *rest),
        "html": lambda *rest: tool("export.py", "html", *rest),
        "refresh": lambda *rest: tool("refresh.py", *rest),
        "competition": lambda *rest: tool("competition.py", *rest),
    }
    if args[:1] in (["-h"], ["--help"], ["help"]):
        print(__doc__)
        return 0
    name, *rest = args if args and not args[0].startswith("-") else ["lab", *args]
    if name not in commands:
        sys.exit(f"Unknown command {name!r}.\n\n{__doc__}")
    set_up()
    return commands[name](*rest)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command to carry on.")
