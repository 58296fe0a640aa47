"""The four ways to hand out a binary: an archive, a Python wheel, an npm package and a VS Code extension."""

import base64
import hashlib
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from containers import File, Files, under, write_folder, write_tar, write_zip
from project import LICENSE, NAME, ROOT, SUMMARY, TARGETS, VERSION, Target

_WRAPPERS = ROOT / "release/wrappers"
_EXTENSION = ROOT / "editors/vscode"
_DESCRIPTION = (_WRAPPERS / "README.md").read_text()


@dataclass(frozen=True)
class Build:
    target: Target
    binary: Files
    licences: Files


def write_archive(output: Path, build: Build) -> None:
    name = f"strict-{VERSION}-{build.target.name}"
    manual = _tracked(ROOT, "README.md", "CHANGELOG.md", "docs", "examples")
    files = under(name, build.binary | build.licences | manual)
    if build.target.is_windows:
        write_zip(output / f"{name}.zip", files)
    else:
        write_tar(output / f"{name}.tar.gz", files)


def write_wheel(output: Path, build: Build) -> None:
    """The binary is the wheel's script, so pip puts it on the path and no Python starts before it."""
    module = NAME.replace("-", "_")
    stem = f"{module}-{VERSION}"
    platforms = sorted(build.target.wheel_platforms)
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {VERSION}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {name}" for name in build.licences),
        "Requires-Python: >=3.8",
        "Description-Content-Type: text/markdown",
        "",
        _DESCRIPTION,
    ]
    wheel = ["Wheel-Version: 1.0", f"Generator: {NAME}", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{platform}" for platform in platforms]
    files = {
        f"{module}/__init__.py": File(b""),
        f"{module}/__main__.py": File((_WRAPPERS / "main.py").read_bytes()),
        **under(f"{stem}.data/scripts", build.binary),
        **under(f"{stem}.dist-info/licenses", build.licences),
        f"{stem}.dist-info/METADATA": _lines(metadata),
        f"{stem}.dist-info/WHEEL": _lines(wheel),
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = _lines([*(_record_line(name, file) for name, file in files.items()), f"{record},,"])
    write_zip(output / f"{stem}-py3-none-{'.'.join(platforms)}.whl", files)


def _record_line(name: str, file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(file.content)}"


def write_npm_binary(output: Path, build: Build) -> None:
    target = build.target
    manifest = {
        "name": _npm_name(target),
        "description": f"The binary of {NAME} for {target.name}",
        "os": [target.node_system],
        "cpu": [target.node_processor],
        # Yarn would leave the binary in a zip file, where it cannot start.
        "preferUnplugged": True,
    }
    _write_npm(output / f"{NAME}-{target.name}-{VERSION}.tgz", manifest, build.binary | build.licences)


def write_npm_command(output: Path) -> None:
    """Of its optional dependencies, npm installs the one that fits the system."""
    manifest: dict[str, object] = {
        "name": NAME,
        "description": SUMMARY,
        "bin": {"strict": "strict"},
        "scripts": {"postinstall": "node install.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {_npm_name(target): VERSION for target in TARGETS},
    }
    files = {
        "strict": File((_WRAPPERS / "command.js").read_bytes(), is_executable=True),
        **_tracked(_WRAPPERS, "README.md", "binary.js", "install.js"),
        **_tracked(ROOT, "LICENSE"),
    }
    _write_npm(output / f"{NAME}-{VERSION}.tgz", manifest, files)


def _npm_name(target: Target) -> str:
    return f"@{NAME}/{target.node_system}-{target.node_processor}"


def _write_npm(path: Path, manifest: dict[str, object], files: Files) -> None:
    write_tar(
        path, under("package", {"package.json": _json(manifest | {"version": VERSION, "license": LICENSE})} | files)
    )


def write_extensions(output: Path, build: Build) -> None:
    manifest = json.loads((_EXTENSION / "package.json").read_text())
    paths = [_EXTENSION / name for name in ["README.md", *manifest["files"]]]
    paths = [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
    files = {path.relative_to(_EXTENSION).as_posix(): File(path.read_bytes()) for path in paths if path.is_file()}
    # The code is bundled already, and vsce would run the script that does it.
    manifest |= {"version": VERSION, "files": [*manifest["files"], "bin"], "scripts": {}}
    files |= {"package.json": _json(manifest), **under("bin", build.binary | build.licences)}
    command = [str(_EXTENSION / "node_modules/.bin/vsce"), "package", "--no-dependencies"]
    command += ["--allow-missing-repository", "--skip-license"]
    with tempfile.TemporaryDirectory() as folder:
        write_folder(Path(folder), files)
        for platform in build.target.editor_platforms:
            options = ["--target", platform, "--out", str(output / f"strict-{VERSION}-{platform}.vsix")]
            subprocess.run([*command, *options], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def _tracked(folder: Path, *paths: str) -> Files:
    """Only what git tracks, so that no cache or stray file is handed out."""
    listed = subprocess.run(["git", "ls-files", "-z", *paths], cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    return {name: File((folder / name).read_bytes()) for name in listed.decode().split("\0") if name}


def _lines(lines: list[str]) -> File:
    return File("".join(f"{line}\n" for line in lines).encode())


def _json(value: object) -> File:
    return _lines([json.dumps(value, indent=2)])
