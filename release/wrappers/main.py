"""`python -m strict_toolchain`, for when the folder of pip's scripts is not on the path."""

import os
import signal
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path


def find_binary() -> Path:
    for file in files("strict-toolchain") or []:
        if file.name in ("strict", "strict.exe"):
            # `pip install --target` moves the script after it has recorded its place.
            for path in (Path(file.locate()), Path(__file__).parents[1] / "bin" / file.name):
                if path.is_file():
                    return path
    sys.exit("The strict binary is missing. Install the wheel of strict-toolchain again.")


if __name__ == "__main__":
    command = [str(find_binary()), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl+C reaches the child too, which decides what it means.
        signal.signal(signal.SIGINT, lambda _number, _frame: None)
        sys.exit(subprocess.call(command))
    else:
        os.execv(command[0], command)
