"""What all formats say about the project and its targets."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]

NAME = "strict-toolchain"
VERSION: str = _PACKAGE["version"]
LICENSE: str = _PACKAGE["license"]
SUMMARY = "A toolchain for the Strict language, in which every method starts with its tests"


@dataclass(frozen=True)
class Target:
    name: str
    node_system: str
    node_processor: str
    wheel_platforms: tuple[str, ...]
    editor_platforms: tuple[str, ...]

    @property
    def is_windows(self) -> bool:
        return self.node_system == "win32"

    @property
    def binary(self) -> str:
        return "strict.exe" if self.is_windows else "strict"


def _linux(processor: str, machine: str) -> Target:
    # A static binary needs no C library, so one file serves both kinds of Linux. Old versions of pip know only the
    # second tag.
    wheels = tuple(f"{tag}_{machine}" for tag in ("manylinux_2_17", "manylinux2014", "musllinux_1_1"))
    return Target(f"linux-{processor}", "linux", processor, wheels, (f"linux-{processor}", f"alpine-{processor}"))


TARGETS = (
    _linux("x64", "x86_64"),
    _linux("arm64", "aarch64"),
    Target("windows-x64", "win32", "x64", ("win_amd64",), ("win32-x64",)),
    Target("macos-arm64", "darwin", "arm64", ("macosx_11_0_arm64",), ("darwin-arm64",)),
    Target("macos-x64", "darwin", "x64", ("macosx_11_0_x86_64",), ("darwin-x64",)),
)
