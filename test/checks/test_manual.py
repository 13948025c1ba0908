"""Compiles the code of README.md and docs/, as docs/architecture.md describes under Checks."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]

BLOCK = re.compile(r"^ *(?:```|<!--)cpp\n(.*?)^ *(?:```|-->)$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^ *#include.*", re.MULTILINE)
PRELUDE = "#include <clops/clops.hpp>\n#include <iostream>\n#include <vector>\n"

# A page that includes a header with one of these words in its name is left out on a machine that
# lacks the library.
OPTIONAL = {
    "dlpack": "dlpack/dlpack.h",
    "mpi.h": "mpi.h",
    "onnx": "onnx/onnx_pb.h",
    "opencv": "opencv2/core.hpp",
}


def as_cpp(page):
    """A page's code, in a namespace of its name. Its fragments are the function `run`."""
    text = page.read_text(encoding="utf-8")
    includes, programs, fragments = "", "", []
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(1)) + 1
        place = f'#line {line} "{page.relative_to(ROOT)}"\n'
        includes += "".join(f"{place}{include}\n" for include in INCLUDE.findall(block[1]))
        code = place + INCLUDE.sub("", block[1])
        if re.search(r"\bint main\(", code):
            programs += f"namespace line_{line} {{\n{code}}}\n"
        else:
            fragments.append("{\n" + code)
    needs = [f"__has_include(<{file}>)" for word, file in OPTIONAL.items() if word in includes]
    return f"""\
#if {" && ".join(needs) or 1}
{includes}
namespace page_{page.stem.replace("-", "_")} {{
{programs}
void run() {{
using namespace clops;
{"".join(fragments)}{"}" * len(fragments)}
}}
}}
#endif
"""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words):
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def compile(self, source, *options, root=ROOT):
        (self.folder / "app.cpp").write_text(source, encoding="utf-8")
        compiler = shlex.split(os.environ.get("CXX", "g++"))
        self.call(*compiler, "-std=c++20", *WARNINGS, "-I", root / "include", "app.cpp", *options)


class Fragments(Case):
    def test_every_block_compiles(self):
        source = PRELUDE + "".join(map(as_cpp, [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]))
        # A fragment may leave a result unused, and in a namespace `main` returns nothing.
        allowed = ["-Wno-unused", "-Wno-return-type"]
        folders = ["-I", ROOT / "examples", "-isystem", "/usr/include/opencv4"]
        self.compile(source, "-fsyntax-only", *allowed, *folders)


if __name__ == "__main__":
    unittest.main()
