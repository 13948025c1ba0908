"""Holds README.md and docs/ to the code, as docs/architecture.md describes under Checks."""

import collections
import itertools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FULL = bool(os.environ.get("CLOPS_TEST_FULL"))
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]

BLOCK = re.compile(r"^ *(?:```|<!--)cpp\n(.*?)^ *(?:```|-->)$", re.MULTILINE | re.DOTALL)
# A block that names a file after its language belongs to the worked example.
FILE = re.compile(r"^```(\w+) (\S+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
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
        source = PRELUDE + "".join(map(as_cpp, PAGES))
        # A fragment may leave a result unused, and in a namespace `main` returns nothing.
        allowed = ["-Wno-unused", "-Wno-return-type"]
        folders = ["-I", ROOT / "examples", "-isystem", "/usr/include/opencv4"]
        self.compile(source, "-fsyntax-only", *allowed, *folders)


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
            for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    file = page.parent / name if name else page
                    self.assertTrue(file.exists())
                    if anchor:
                        titles = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
                        words = (re.sub(r"[^\w -]", "", title.lower()) for title in titles)
                        self.assertIn(anchor, [title.replace(" ", "-") for title in words])


class Tutorial(Case):
    def test_it_prints_and_draws_what_the_page_shows(self):
        page, photo = DOCS / "tutorial.md", DOCS / "pictures/coffee.jpg"
        text = page.read_text(encoding="utf-8")
        shutil.copy(photo, self.folder)
        self.compile(as_cpp(page) + "int main() { page_tutorial::run(); }", "-lOpenCL", "-lstb")
        self.assertIn(f"```text\n{self.call('./a.out')}```", text)
        drawn = {path.name for path in self.folder.glob("*.jpg")}
        self.assertEqual(drawn, set(re.findall(r"\(pictures/(.*?)\)", text)))
        if destination := os.environ.get("CLOPS_PICTURES"):
            for name in drawn:
                shutil.copy(self.folder / name, destination)


class Extending(Case):
    def test_the_example_works_in_a_copy_of_the_library(self):
        for folder in ("include", "kernels"):
            shutil.copytree(ROOT / folder, self.folder / folder)
        text = (DOCS / "extending.md").read_text(encoding="utf-8")
        for language, name, code in FILE.findall(text):
            file = self.folder / name
            if language == "diff":
                before, after = re.sub(r"(?m)^\+.*\n|^ ", "", code), re.sub(r"(?m)^.", "", code)
                code = file.read_text(encoding="utf-8").replace(before, after)
            file.write_text(code, encoding="utf-8")
        test = (self.folder / "app.cpp").read_text(encoding="utf-8")
        self.compile(test, "-Wshadow", "-lOpenCL", root=self.folder)
        self.assertEqual(self.call("./a.out"), "despeckle is right\n")


NARROW, WIDE, FLOAT = ["u8", "s8", "u16", "s16"], ["u32", "s32", "s64"], ["f16", "f32"]
TYPES = {"narrow": NARROW, "wide": WIDE, "float": FLOAT, "any": ["bool", *NARROW, *WIDE, *FLOAT]}
PER_TENSOR = ["u8, Asymmetric", "s8, Asymmetric", "s8, Symmetric", "s16, Symmetric"]
QUANTIZED = {"": [], "per tensor": PER_TENSOR, "any": [*PER_TENSOR, "s8, PerChannel"]}


def quoted(text):
    return re.findall(r"`(.*?)`", text)


class Row:
    """A row of the operator reference."""

    def __init__(self, line):
        cells = [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)]
        _, operators, header, _, types, quantized, kernels, _ = cells
        self.header = ROOT / "include/clops/ops" / header.strip("`")
        self.types = [T for word in re.findall(r"\w+", types) for T in TYPES.get(word, [word])]
        self.types += QUANTIZED[quantized]
        self.kernels = set(quoted(kernels))
        self.names = set(re.findall(r"`(\w\w+)", operators))
        # A name alone has the arguments of the call before it. With none before, it needs a device.
        self.calls, arguments = [], ""
        for operator in quoted(operators):
            if given := re.search(r"\([^()]*\)$", operator):
                arguments = given[0]
            if given or re.search(r"\bx\b", operator):
                self.calls.append(operator)
            elif arguments:
                self.calls.append(operator + arguments)

    def trials(self):
        """Each call and each type at least once; in a full run, every pair of them."""
        if FULL or not self.calls:
            return list(itertools.product(self.calls, self.types))
        count = max(len(self.calls), len(self.types))
        pairs = zip(itertools.cycle(self.calls), itertools.cycle(self.types))
        return list(itertools.islice(pairs, count))


class Reference(Case):
    text = (DOCS / "reference.md").read_text(encoding="utf-8")
    rows = tuple(map(Row, re.findall(r"^\| `.*", text, re.MULTILINE)))
    shared = frozenset(quoted(re.search(r"Any operator may also use.*?\n\n", text, re.DOTALL)[0]))

    def test_it_names_every_operator_under_its_header(self):
        declaration = re.compile(
            r'^(?:\[\[nodiscard\]\] (?:auto|Expr<.*?>) |CLOPS_[A-Z_]+\((?:["A-Z]\S+ )?)(\w+)',
            re.MULTILINE,
        )
        for header in (ROOT / "include/clops/ops").iterdir():
            with self.subTest(header.name):
                code = header.read_text(encoding="utf-8")
                named = {name for row in self.rows if row.header == header for name in row.names}
                self.assertEqual(set(declaration.findall(code)) - named - {"operator"}, set())
                self.assertEqual(named - set(re.findall(r"\w+", code)), set())

    def test_its_calls_take_their_types_and_use_their_kernels(self):
        calls = collections.defaultdict(str)
        for number, row in enumerate(self.rows):
            for call, types in row.trials():
                calls[types] += f"plan({number}, {call});\n"
        runs = "".join(f"template <> void Trials<{T}>::run() const {{\n{calls[T]}}}" for T in calls)
        source = f"""\
#include "{Path(__file__).resolve().with_name("manual_trials.hpp")}"
namespace clops::manual {{ {runs} }}
int main() {{
  using namespace clops;
  for (const Kernel& kernel : registry) std::cout << "registry " << kernel.name << std::endl;
  {"".join(f"manual::Trials<{T}>().run();" for T in calls)}
}}
"""
        self.compile(source, "-lOpenCL")
        found = collections.defaultdict(set)
        for line in self.call("./a.out").splitlines():
            owner, kernel = line.split()
            found[owner].add(kernel)

        self.assertEqual(self.shared.union(*(row.kernels for row in self.rows)), found["registry"])
        for number, row in enumerate(self.rows):
            with self.subTest(row.calls):
                used = found[str(number)] - self.shared
                self.assertEqual(used - row.kernels, set())
                if FULL and row.calls:
                    self.assertEqual(used, row.kernels)


if __name__ == "__main__":
    unittest.main()
