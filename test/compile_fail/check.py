#!/usr/bin/env python3
"""Checks that each case in cases.cpp fails to compile, and that its first error names the cause.

usage: check.py BUILD_DIRECTORY
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = Path(__file__).resolve().with_name("cases.cpp")


def control_command(build):
    """The command that builds the control, without its input and outputs."""
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    entry = next(e for e in entries if (build / e["file"]).resolve() == CASES)
    words = shlex.split(entry["command"])
    return [*words[: words.index("-MD")], "-fdiagnostics-color=never"]


def main(build):
    command = control_command(build)

    def compile_with(*arguments):
        result = subprocess.run(
            [*command, *arguments], cwd=build, capture_output=True, text=True, check=False
        )
        return result.stderr if result.returncode != 0 else None

    lines = enumerate(CASES.read_text(encoding="utf-8").splitlines(), 1)
    cases = [(n, line.split("// ")[1]) for n, line in lines if line.startswith("#elif CASE")]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        # Parsing the library once makes each case several times quicker.
        header = Path(folder, "library.hpp")
        header.write_text("#include <clops/clops.hpp>\n", encoding="utf-8")
        syntax_check = ["-fsyntax-only", "-include", header, CASES]
        errors = compile_with("-x", "c++-header", "-c", header, "-o", f"{header}.gch")
        if errors := errors or compile_with(*syntax_check):
            sys.exit(f"the control does not compile:\n{errors}")
        for line, message in cases:
            # Stopping at the first error is many times quicker, but leaves out its notes.
            for stop in (["-Wfatal-errors"], []):
                errors = compile_with(f"-DCASE={line}", *stop, *syntax_check) or "it compiles"
                first = re.search(r"error: .*?(?=error: |\Z)", errors, re.DOTALL)
                if first and message in first.group():
                    break
            else:
                failures += 1
                print(f"{CASES}:{line}: expected an error with '{message}', but:\n{errors}")
    print(f"{len(cases) - failures} of {len(cases)} cases fail as they should")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
