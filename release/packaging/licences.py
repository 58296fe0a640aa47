"""Collects the licences of all that is linked into a binary. Each embeds the launchers of all five targets."""

import json
import re
import subprocess
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from containers import File, Files
from project import ROOT, TARGETS

# A crate under any other terms stops the release, until someone has read them.
_ACCEPTED = {
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "Unicode-3.0",
    "Zlib",
}
# These ask for no notice in a binary.
_WITHOUT_NOTICE = {"BSL-1.0", "CC0-1.0", "Zlib"}
_LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_ORIGIN = ("repository", "license")
_FROM_ZIG = {
    "musl, the C library on Linux": "lib/libc/musl/COPYRIGHT",
    "mingw-w64, the C runtime on Windows": "lib/libc/mingw/COPYING",
    "LLVM's libunwind": "lib/libunwind/LICENSE.TXT",
    "Zig's compiler runtime": "LICENSE",
}
_INTRODUCTION = """\
The `strict` binary holds the following work of others, and the executables that it builds hold a part of it.
NOTICES-rust.html has the notices of Rust's standard library.
"""


def collect() -> Files:
    users: defaultdict[str, list[str]] = defaultdict(list)
    zig = Path(sysconfig.get_path("purelib"), "ziglang")
    for part, path in _FROM_ZIG.items():
        users[(zig / path).read_text().strip()].append(part)
    for crate, text in _crate_licences():
        users[text.strip()].append(crate)
    sections = ["\n".join(["=" * 80, *dict.fromkeys(names), "-" * 80, text, ""]) for text, names in users.items()]
    return {
        "LICENSE": File((ROOT / "LICENSE").read_bytes()),
        "NOTICES.txt": File("\n".join([_INTRODUCTION, *sections]).encode()),
        "NOTICES-rust.html": File((_rust_documents() / "COPYRIGHT-library.html").read_bytes()),
    }


def _output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def _rust_documents() -> Path:
    return Path(_output("rustc", "--print", "sysroot"), "share/doc/rust")


def _linked_crates() -> set[tuple[str, str]]:
    """Names and versions. Unlike `cargo metadata`, `cargo tree` leaves out what only tests and unused features need."""
    triples = [f"--target={_output(ROOT / 'release/toolchain.sh', 'triple', target.name)}" for target in TARGETS]
    tree = _output("cargo", "tree", "--locked", "-p", "strict", "-e", "normal,no-proc-macro", "--prefix=none", *triples)
    return set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))


def _crate_licences() -> Iterator[tuple[str, str]]:
    linked = _linked_crates()
    packages = json.loads(_output("cargo", "metadata", "--locked", "--format-version=1"))["packages"]
    packages = [
        package for package in packages if package["source"] and (package["name"], package["version"]) in linked
    ]
    packages.sort(key=lambda package: (package["name"], package["version"]))
    for package in packages:
        crate = f"{package['name']} {package['version']} ({package['license']})"
        chosen = _choose(crate, package["license"] or "")
        texts = _licence_files(package)
        # Of the crates from one repository, often only some are published with its licence file.
        for other in packages:
            if not texts and package["repository"] and all(other[key] == package[key] for key in _ORIGIN):
                texts = _licence_files(other)
        for text in texts or _standard_texts(crate, chosen):
            yield crate, text


def _licence_files(package: dict[str, str]) -> list[str]:
    # Below the top are the licences of the C code that a crate bundles.
    paths = sorted(Path(package["manifest_path"]).parent.rglob("*"))
    files = [path for path in paths if _LICENCE_FILE.match(path.name) and path.is_file() and path.suffix != ".rs"]
    return [path.read_text(errors="replace") for path in files]


def _choose(crate: str, expression: str) -> list[str]:
    """One accepted licence from each part of an expression such as `(MIT OR Apache-2.0) AND BSD-3-Clause`."""
    chosen = []
    for part in expression.split(" AND "):
        accepted = [name for name in re.split(r" OR | ?/ ?", part.strip("()")) if name in _ACCEPTED]
        if not accepted:
            raise SystemExit(f"The licence of {crate} is not among those that {Path(__file__).name} accepts.")
        chosen.append(accepted[0])
    return chosen


def _standard_texts(crate: str, licences: list[str]) -> Iterator[str]:
    """For a crate that was published without its licence file."""
    for licence in licences:
        if licence in _WITHOUT_NOTICE:
            yield f"{licence} asks for no notice in a binary."
        elif licence.startswith("Apache-2.0"):
            for name in licence.split(" WITH "):
                yield (_rust_documents() / f"licenses/{name}.txt").read_text()
        else:
            raise SystemExit(f"{crate} has no licence file, and {licence} needs its copyright notice.")
