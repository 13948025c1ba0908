"""Runs an example program in an empty folder, as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class ProgramCase(unittest.TestCase):
    program: Path

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = dict(os.environ)

    def put(self, name, contents):
        (self.folder / name).write_bytes(contents)

    def call(self, *words):
        device = ["--device", self.env.get("CLOPS_TEST_DEVICE", "")]
        return subprocess.run(
            [self.program, *words, *([] if "--device" in words else device)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )

    def assert_fails(self, words, cause, status=1):
        """One line names the cause, and no file is made or changed."""

        def files():
            return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

        before = files()
        result = self.call(*words)
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertRegex(result.stderr, rf"\A{self.program.name}: .*(?:{cause}).*\n\Z")
        self.assertEqual(files(), before)
        return result.stderr
