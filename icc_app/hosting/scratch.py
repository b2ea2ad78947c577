"""The one private folder that holds a server's uploads, until they are read, and its temporary files."""

import asyncio
import multiprocessing.util
import os
import re
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from icc_app.ui.shiny_internals import is_upload_folder, uploads_stored_in

ABANDONED_SECONDS = 300
CLOCK_SLACK_SECONDS = 60
_FOLDER_NAME = re.compile(r"intraclass-uploads-(?P<pid>\d+)-(?P<time>\d+)-\w+")


@asynccontextmanager
async def private_folder() -> AsyncIterator[Path]:
    """Clear what crashed servers left, and send this one's temporary files to a folder of its own."""
    clear_leftovers(Path(tempfile.gettempdir()))
    multiprocessing.util.get_temp_dir()  # the fork server's socket, which must outlast the folder
    folder = Path(tempfile.mkdtemp(prefix=f"intraclass-uploads-{os.getpid()}-{int(time.time())}-"))
    sweeper = asyncio.create_task(_sweep(folder))
    try:
        with uploads_stored_in(folder):
            yield folder
    finally:
        sweeper.cancel()
        shutil.rmtree(folder, ignore_errors=True)


def clear_leftovers(parent: Path) -> None:
    for folder in parent.glob("intraclass-uploads-*"):
        name = _FOLDER_NAME.fullmatch(folder.name)
        if name and not _is_running(int(name["pid"]), int(name["time"])):
            shutil.rmtree(folder, ignore_errors=True)


def stored_uploads(folder: Path) -> dict[Path, os.stat_result]:
    found = {}
    # os.walk, unlike Path.glob, passes over a folder that is deleted while it looks.
    for parent, _, names in os.walk(folder):
        if is_upload_folder(Path(parent)):
            for name in names:
                with suppress(OSError):
                    found[Path(parent, name)] = Path(parent, name).stat()
    return found


def delete_abandoned_uploads(folder: Path) -> None:
    """An upload that breaks off is never read, and Shiny would keep it until its user leaves."""
    for path, status in stored_uploads(folder).items():
        if time.time() - status.st_mtime > ABANDONED_SECONDS:
            with suppress(OSError):
                path.unlink()


async def _sweep(folder: Path) -> None:
    while True:
        await asyncio.sleep(ABANDONED_SECONDS / 5)
        delete_abandoned_uploads(folder)
        # Some systems delete temporary folders that look unused.
        folder.mkdir(mode=0o700, exist_ok=True)
        os.utime(folder)


def _is_running(pid: int, folder_time: int) -> bool:
    """Whether the server that made a folder still runs, rather than a later process with its number."""
    try:
        return pid != os.getpid() and psutil.Process(pid).create_time() < folder_time + CLOCK_SLACK_SECONDS
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
