"""Builds and runs programs outside the checkout, in the ways that the README offers."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HELLO = ROOT / "examples/hello.cpp"

CONSUMER = """\
project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'debug=false'])
executable('app', 'app.cpp', dependencies: dependency('clops'))
"""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words):
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result

    def run_bare(self, source):
        (self.folder / "app.cpp").write_text(source, encoding="utf-8")
        compiler = shlex.split(os.environ.get("CXX", "g++"))
        self.call(*compiler, "-std=c++20", "-I", ROOT / "include", "app.cpp", "-lOpenCL")
        return self.call("./a.out")

    def assert_hello(self, result):
        self.assertEqual(result.stderr, "")
        self.assertRegex(result.stdout, r"\Adevice: .+\nlaunches: 1\nfirst value: 1\.30\d*\n\Z")


class Consumers(Case):
    def test_a_bare_include_path(self):
        self.assert_hello(self.run_bare(HELLO.read_text(encoding="utf-8")))

    def test_a_meson_subproject(self):
        shutil.copy(HELLO, self.folder / "app.cpp")
        (self.folder / "meson.build").write_text(CONSUMER)
        shutil.copytree(
            ROOT,
            self.folder / "subprojects/clops",
            ignore=shutil.ignore_patterns(".git", "build", "build-*"),
        )
        self.call("meson", "setup", "build")
        targets = json.loads(self.call("meson", "introspect", "--targets", "build").stdout)
        self.assertEqual([target["name"] for target in targets], ["app"])
        self.call("meson", "compile", "-C", "build")
        self.assert_hello(self.call("build/app"))


class Readme(Case):
    def blocks(self):
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        return re.findall(r"^```(?:cpp|c\+\+)\n(.*?)^```$", readme, re.MULTILINE | re.DOTALL)

    def test_the_first_block_is_the_example_that_consumers_run(self):
        self.assertEqual(self.blocks()[:1], [HELLO.read_text(encoding="utf-8")])

    def test_the_other_programs_run(self):
        for block in self.blocks()[1:]:
            if re.search(r"\bmain\s*\(", block):
                with self.subTest(block):
                    self.assertEqual(self.run_bare(block).stderr, "")


if __name__ == "__main__":
    unittest.main()
