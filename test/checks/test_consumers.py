"""Builds and runs programs outside the checkout, in the ways that docs/install.md offers."""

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
CONSUMER = ROOT / "test/checks/consumer"
COMPILER = [*shlex.split(os.environ.get("CXX", "g++")), "-std=c++20"]
VERSION = re.findall(r"\bversion: '(.*)'", (ROOT / "meson.build").read_text(encoding="utf-8"))[0]

# A git hook's variables would send the commands to the checkout's repository.
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
ENVIRONMENT["GIT_CONFIG_GLOBAL"] = os.devnull


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


class Case(unittest.TestCase):
    """The tests of a class share a folder, which starts as a copy of consumer/."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(CONSUMER, cls.folder, dirs_exist_ok=True)
        shutil.copy(HELLO, cls.folder)

    @classmethod
    def call(cls, *words, quiet=False, **variables):
        """The output of a command that succeeds; if `quiet`, with nothing on stderr."""
        env = ENVIRONMENT | variables
        result = subprocess.run(
            words, cwd=cls.folder, env=env, capture_output=True, text=True, check=False
        )
        if result.returncode != 0 or (quiet and result.stderr):
            raise AssertionError(f"{words}\n{result.stdout}{result.stderr}")
        return result.stdout

    @classmethod
    def repository(cls):
        """A new git repository of the working tree, which need not be committed, or in git."""
        path = cls.folder / "repository"
        git = ["git", "-C", path, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        cls.call("git", "init", path)
        parts = "LICENSE", "meson*", "examples", "include", "kernels", "subprojects", "test"
        cls.call(*git, "--work-tree", ROOT, "add", *parts)
        cls.call(*git, "commit", "--message", "The working tree")
        cls.call(*git, "checkout", ".")
        return path

    @classmethod
    def setup_with_only_opencl(cls, *words):
        """`meson setup` as on a machine with no CMake, no network and no package but OpenCL."""
        packages = Path(tempfile.mkdtemp(dir=cls.folder))
        shutil.copy(cls.call("pkg-config", "--path", "OpenCL").strip(), packages)
        hidden = {"PKG_CONFIG_LIBDIR": packages, "PKG_CONFIG_PATH": "", "CMAKE": "false"}
        cls.call("meson", "setup", "--wrap-mode=nodownload", *words, **hidden)

    def build_and_run(self, source, *flags):
        self.call(*COMPILER, source, *flags, quiet=True)
        return self.call("./a.out", quiet=True)

    def run_bare(self, source):
        return self.build_and_run(source, "-I", ROOT / "include", "-lOpenCL")

    def assert_hello(self, output):
        self.assertRegex(output, r"\Adevice: .+\nlaunches: 1\nfirst value: 1\.30\d*\n\Z")


class Checkout(Case):
    def test_a_bare_include_path(self):
        self.assert_hello(self.run_bare("hello.cpp"))

    def test_a_meson_subproject_through_a_git_wrap(self):
        (self.folder / "subprojects").mkdir()
        (self.folder / "subprojects/clops.wrap").write_text(
            f"[wrap-git]\nurl = {self.repository().as_uri()}\nrevision = HEAD\ndepth = 1\n"
            "[provide]\ndependency_names = clops, clops-onnx\n"
        )
        self.call("meson", "subprojects", "download", "clops")
        self.setup_with_only_opencl("build")

        report = json.loads(self.call("meson", "introspect", "--all", "build"))
        self.assertEqual([target["name"] for target in report["targets"]], ["app"])
        self.assertEqual([Path(path).name for path in report["installed"]], ["app"])
        self.assertEqual(report["tests"], [])
        self.call("meson", "compile", "-C", "build")
        self.assert_hello(self.call("build/app", quiet=True))


class Installed(Case):
    """A release's archive, installed. Then the sources are deleted, and the installation moved."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        only_headers = "-Dexamples=false", "-Dtests=false", "-Dbench=false"
        repository = cls.repository()
        build = repository / "build"
        cls.setup_with_only_opencl(build, repository, *only_headers)
        cls.call("meson", "dist", "-C", build, "--formats=gztar", "--no-tests")
        cls.call("tar", "-xf", build / f"meson-dist/clops-{VERSION}.tar.gz")
        shutil.rmtree(repository)

        release, prefix = cls.folder / f"clops-{VERSION}", cls.folder / "prefix"
        cls.setup_with_only_opencl(release / "build", release, "--prefix", prefix, *only_headers)
        cls.call("meson", "install", "-C", release / "build")
        shutil.rmtree(release)
        cls.prefix = prefix.rename(cls.folder / "moved")

    def pkg_config(self, *words):
        path = [str(self.prefix / "share/pkgconfig"), os.environ.get("PKG_CONFIG_PATH", "")]
        return shlex.split(self.call("pkg-config", *words, PKG_CONFIG_PATH=os.pathsep.join(path)))

    def test_every_header_is_there_and_every_file_has_clops_in_its_path(self):
        expected = {
            *(f"include/clops/{name}" for name in files_in(ROOT / "include/clops")),
            *(f"include/clops/kernels/{name}" for name in files_in(ROOT / "kernels")),
            "share/cmake/clops/clops-config.cmake",
            "share/cmake/clops/clops-config-version.cmake",
            "share/doc/clops/LICENSE",
            "share/pkgconfig/clops.pc",
        }
        self.assertEqual(files_in(self.prefix), expected)

    def test_pkg_config(self):
        self.assertEqual(self.pkg_config("--modversion", "clops"), [VERSION])
        flags = self.pkg_config("--cflags", "--libs", "clops")
        self.assert_hello(self.build_and_run("hello.cpp", *flags))

    @unittest.skipUnless(os.environ.get("CLOPS_HAS_ONNX") == "true", "needs protobuf and ONNX")
    def test_an_optional_header_with_its_own_libraries(self):
        flags = self.pkg_config("--cflags", "--libs", "clops", "protobuf")
        self.assertEqual(self.build_and_run("onnx.cpp", "-lonnx_proto", *flags), "x\n")

    def test_cmake_with_two_files_and_their_own_clhpp_settings(self):
        major, minor, patch = map(int, VERSION.split("."))
        series, later = f"{major}.{minor}", f"{major}.{minor + 1}"
        accepted = [VERSION, series, f"0.0...<{later}", f"0.0...{VERSION}"]
        refused = ["0.0.1", f"{series}.{patch + 1}", later, f"0.0...<{VERSION}"]
        options = f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DVERSIONS={';'.join(refused + accepted)}"
        log = self.call("cmake", "-B", "build", "-G", "Ninja", *options, quiet=True)
        self.assertEqual(re.findall(r"^-- clops (.+): 1$", log, re.MULTILINE), accepted)

        self.call("cmake", "--build", "build")
        self.assertEqual(
            self.call("build/app", quiet=True).splitlines(),
            [f"version: {VERSION}", "doubled: 42", "cl::Error: clCreateBuffer", "clops::Error"],
        )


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
                    (self.folder / "block.cpp").write_text(block, encoding="utf-8")
                    self.run_bare("block.cpp")


if __name__ == "__main__":
    unittest.main()
