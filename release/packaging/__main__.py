"""Packs each binary in every format, and lists the checksums."""

import argparse
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import formats
import licences
from containers import File
from project import TARGETS


def main() -> None:
    parser = argparse.ArgumentParser(prog="release/package", description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder that release/binaries fills")
    parser.add_argument("output", type=Path, help="a folder that does not exist yet")
    parser.add_argument("targets", nargs="*", help="all five, unless some are named")
    arguments = parser.parse_args()
    output: Path = arguments.output.resolve()
    known = {target.name: target for target in TARGETS}
    binaries = {}
    for name in arguments.targets or known:
        if name not in known:
            parser.error(f"there is no target '{name}'; the targets are {', '.join(known)}")
        path = arguments.binaries / name / known[name].binary
        if not path.is_file():
            parser.error(f"{path} is missing; release/binaries builds it")
        binaries[known[name]] = {path.name: File(path.read_bytes(), is_executable=True)}
    if output.exists():
        parser.error(f"{output} exists already")

    notices = licences.collect()
    output.mkdir(parents=True)
    builds = [formats.Build(target, binary, notices) for target, binary in binaries.items()]
    writers = (formats.write_extensions, formats.write_archive, formats.write_wheel, formats.write_npm_binary)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(write, output, build) for write in writers for build in builds]:
            job.result()
    formats.write_npm_command(output)
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(output.iterdir())]
    (output / "SHA256SUMS").write_text("".join(sums))


main()
