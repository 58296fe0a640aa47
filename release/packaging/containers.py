"""Writes tar and zip files that depend only on their contents and on SOURCE_DATE_EPOCH."""

import gzip
import io
import os
import stat
import tarfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

_ZIP_UNIX = 3
# The highest level takes three times as long, and saves less than a hundredth.
_COMPRESSION_LEVEL = 6


@dataclass(frozen=True)
class File:
    content: bytes
    is_executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_executable else 0o644


Files = dict[str, File]


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


def _timestamp() -> int:
    return int(os.environ["SOURCE_DATE_EPOCH"])


def write_tar(path: Path, files: Files) -> None:
    with (
        path.open("wb") as raw,
        gzip.GzipFile("", "wb", _COMPRESSION_LEVEL, raw, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(file.content), file.mode, _timestamp()
            archive.addfile(entry, io.BytesIO(file.content))


def write_zip(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name, time.gmtime(_timestamp())[:6])
            entry.create_system = _ZIP_UNIX
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED, _COMPRESSION_LEVEL)


def write_folder(folder: Path, files: Files) -> None:
    for name, file in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        path.chmod(file.mode)
