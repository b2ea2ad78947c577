"""Set up Intraclass in .venv, then start it or test it. It needs only Python 3.11 or later.

python scripts/run.py [ARGUMENTS]         the intraclass command; alone, it opens the app
python scripts/run.py test [ARGUMENTS]    the tests, with any arguments for pytest
python scripts/run.py setup               only install what the tests need
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")


def python(*arguments: str, folder: Path | None = None) -> int:
    return subprocess.run([PYTHON, "-m", *arguments], cwd=folder, check=False).returncode


def install(lock: str) -> None:
    """Install a lock file and the project, unless that was done since either changed."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in (lock, "pyproject.toml")))
    stamp = ENVIRONMENT / f"{lock}.{wanted.hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Setting up .venv. The first time takes a few minutes.", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if python("pip", "install", "--quiet", "--requirement", lock, "--editable", ".", folder=ROOT):
        sys.exit("The packages could not be installed. Check the network, and run this again.")
    python("compileall", "-q", "icc_app", "icc_core", folder=ROOT)
    stamp.touch()


def get_chromium() -> None:
    """Without a browser the tests that need one are skipped, and say so."""
    if any(map(shutil.which, BROWSERS)):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run("apt-get update -qq && apt-get install -qq -y chromium", shell=True, check=False)
    if not any(map(shutil.which, BROWSERS)):
        python("playwright", "install", "chromium")


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this script is what meets an older Python)
        sys.exit("Intraclass needs Python 3.11 or later.")
    if words[:1] not in (["test"], ["setup"]):
        install("requirements.txt")
        return python("icc_app.cli", *words)
    install("requirements-dev.txt")
    get_chromium()
    return python("pytest", "--numprocesses=2", *words[1:], folder=ROOT) if words[0] == "test" else 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
