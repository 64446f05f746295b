"""Make a class competition, or score one. See docs/competition.md."""

import argparse
import secrets
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import jupytext

from qorc_helpers.competition import making, marking

STARTER = Path(__file__).with_name("competition_starter.py")


def make(folder: Path, seed: str | None) -> None:
    handout, secret = folder / "handout", folder / "secret"
    if handout.exists() or secret.exists():
        sys.exit(f"{folder} already has a handout or a secret folder. Name a new folder.")
    if seed is not None and not seed.strip():
        sys.exit("The seed is empty. Leave --seed out to get a strong one.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as draft:  # an interrupted run leaves nothing half made
        drafts = Path(draft, "handout"), Path(draft, "secret")
        making.make(*drafts, seed or secrets.token_hex(32))
        jupytext.write(jupytext.read(STARTER), drafts[0] / "starter.ipynb")
        drafts[1].rename(secret)
        drafts[0].rename(handout)
    print(f"Give the students {handout}\nKeep to yourself  {secret}")


def score(folder: Path, submissions: Path) -> None:
    secret = folder / "secret"
    if not (secret / "futures.csv").is_file():
        sys.exit(f"{folder} has no secret/futures.csv. Name the folder that you gave to make.")
    if not submissions.is_dir():
        sys.exit(f"{submissions} is not a folder. Put the students' files in one, and name it.")
    table = marking.marks_table(secret, submissions)
    results = marking.write_results(table, folder / "results")
    students = table[table["kind"] == "student"]
    for row in students.dropna(subset="problem").itertuples():
        print(f"{row.name}: {row.problem}")
    print(f"Marked {students['mark'].count()} of {len(students)} files. See {results}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python start.py competition", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    maker = commands.add_parser("make", help="write FOLDER/handout and FOLDER/secret")
    maker.add_argument("folder", type=Path)
    maker.add_argument("--seed", help="any text that nobody can guess; random by default")
    scorer = commands.add_parser("score", help="write FOLDER/results")
    scorer.add_argument("folder", type=Path)
    scorer.add_argument("submissions", type=Path, help="a folder with one CSV file per student")
    options = parser.parse_args()
    try:
        if options.command == "make":
            make(options.folder, options.seed)
        else:
            score(options.folder, options.submissions)
    except OSError as error:
        sys.exit(str(error))
