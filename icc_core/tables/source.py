"""A file as the user gave it."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from icc_core.messages import InputError
from icc_core.tables.limits import MAX_FILE_BYTES, check_file_size


@dataclass(frozen=True)
class Source:
    """The format is told from the content, so `name` is only for showing."""

    name: str
    content: bytes = field(repr=False)

    @property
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
