"""Set the course up in .venv if needed, then open it.

python start.py                       open JupyterLab at the first lesson
python start.py --no-browser          the same, with any options of JupyterLab
"""

# Standard library only, in syntax that Python 3.6 can read, so that it gets as far as the message.
import hashlib
import os
import re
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
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
FULL_COURSE = (ROOT / "tools").is_dir()  # a student's folder has no tools, and no tests
TOOLS_HELP = """\
python start.py test [pytest args]    check style and types, and run the tests
python start.py student [folder]      write a folder for students, without solutions
python start.py html [folder]         build the course as a book of web pages
python start.py refresh [lessons]     format, fold, run and store lessons
python start.py competition make FOLDER                 set a class competition
python start.py competition score FOLDER SUBMISSIONS    mark the students' forecasts
"""
# What a command needs beyond requirements.txt.
EXTRAS = {
    "refresh": ["requirements-edit.txt"],
    "html": ["requirements-book.txt"],
    "test": ["requirements-edit.txt", "requirements-book.txt", "requirements-test.txt"],
}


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


def has_own_source(requirements: str) -> bool:
    """Whether pip's files, its variables or these requirements say where packages come from."""
    listing = subprocess.run(
        [str(PYTHON), "-m", "pip", "config", "list"],
        env=dict(os.environ, PIP_QUIET="0"),  # a quiet pip lists nothing
        capture_output=True,
    )
    in_settings = re.search(rb"(index-url|find-links|no-index)=", listing.stdout)
    in_file = re.search(
        r"^(-i|-f|--(extra-)?index-url|--find-links|--no-index)", requirements, re.M
    )
    return bool(listing.returncode or in_settings or in_file)


def try_cpu_torch() -> None:
    """On Linux the ordinary torch brings gigabytes of CUDA libraries, which no lesson uses."""
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    torch = re.search(r"^torch(==\S+|$)", requirements, re.M)
    if sys.platform != "linux" or not torch or has_own_source(requirements):
        return
    print("Taking torch's CPU build from", CPU_INDEX, flush=True)
    # Without its dependencies, so that nothing else comes from that index.
    options = ["--disable-pip-version-check", "--no-deps", "--retries=1", "--index-url", CPU_INDEX]
    # Not through run(): Ctrl-C must stop us too, or we would go on to the larger download.
    if subprocess.call([str(PYTHON), "-m", "pip", "install", *options, torch[0]]):
        print("That did not work. Going on with the ordinary build, which is larger.", flush=True)


def stamp(requirements: str) -> Path:
    """The file that records a finished install."""
    return VENV / f"{requirements}.installed"


def checksum(requirements: str) -> str:
    """It changes when a file of requirements needs installing again, as after a move."""
    total = hashlib.sha256(os.fsencode(ROOT))
    for name in ("pyproject.toml", "requirements.txt", requirements):
        total.update((ROOT / name).read_bytes())
    return total.hexdigest()


def is_installed(requirements: str) -> bool:
    record = stamp(requirements)
    return record.exists() and record.read_text() == checksum(requirements)


def set_up(extras: list[str]) -> None:
    """Install, unless these requirements were installed to the end, in this very folder."""
    if not venv_works():
        make_venv()
    wanted = ["requirements.txt", *extras]
    missing = [name for name in wanted if not is_installed(name)]
    if not missing:
        return
    for name in missing:
        stamp(name).unlink(missing_ok=True)
    # pip writes INSTALLER last, yet takes a package that was cut off before that for complete.
    for pattern in ("lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info"):
        for record in list(VENV.glob(pattern)):
            if not (record / "INSTALLER").exists():
                shutil.rmtree(record)
    print(f"Installing {', '.join(missing)}. The first time, this takes a while.", flush=True)
    if "requirements.txt" in missing:
        try_cpu_torch()
    files = [f"--requirement={name}" for name in wanted]
    if run("-m", "pip", "install", "--disable-pip-version-check", *files):
        sys.exit("The install did not finish (see above). Run the same command to carry on.")
    for name in missing:
        stamp(name).write_text(checksum(name))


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
        "student": lambda *rest: tool("export.py", *rest),
        "html": lambda *rest: tool("book.py", *rest),
        "refresh": lambda *rest: tool("refresh.py", *rest),
        "competition": lambda *rest: tool("competition.py", *rest),
    }
    usage = f"{__doc__}{TOOLS_HELP if FULL_COURSE else ''}"
    if args[:1] in (["-h"], ["--help"], ["help"]):
        print(usage)
        return 0
    name, *rest = args if args and not args[0].startswith("-") else ["lab", *args]
    if name not in commands:
        sys.exit(f"Unknown command {name!r}.\n\n{usage}")
    if name != "lab" and not FULL_COURSE:
        sys.exit(f"{name!r} needs the full course, and this is a student's folder.\n\n{usage}")
    set_up(EXTRAS.get(name, []))
    return commands[name](*rest)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command to carry on.")
