"""A file as the user gave it."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from icc_core.messages import InputError
from icc_core.tables.formats.limits import MAX_FILE_BYTES, check_file_size
from icc_core.tables.options import ReadOptions


@dataclass(frozen=True)
class Source:
    """The format is told from the content, so `name` is only for showing."""

    name: str
    content: bytes = field(repr=False)

    @cached_property
    def checksum(self) -> str:
        """SHA-256, in hexadecimal."""
        return hashlib.sha256(self.content).hexdigest()

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        path = Path(path)
        try:
            if path.is_dir():
                raise InputError(f"{path} is a folder. Give the name of a file in it.")
            check_file_size(path.stat().st_size)
            with path.open("rb") as file:
                # A pipe reports no size, so the limit also bounds the reading.
                content = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
        except FileNotFoundError:
            raise InputError(f"There is no file {path}. Check its name and folder.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
        check_file_size(len(content))
        return cls(path.name, content)


@dataclass(frozen=True)
class FileRecord:
    """A file and how it was read, without its content."""

    name: str
    checksum: str
    options: ReadOptions

    @classmethod
    def of(cls, source: Source, options: ReadOptions) -> "FileRecord":
        return cls(PurePath(source.name).name, source.checksum, options)
