"""Runs the clops-mpi named by CLOPS_MPI under mpiexec, on this machine alone."""

import os
import random
import re
import subprocess
import unittest
from pathlib import Path

from image_files import npy, png, png_header, read_npy
from program_case import ProgramCase

# Lets Open MPI run as root, on few cores and with only loopback, and keeps it from adding to a
# program's own message. PRTE is the launcher of version 5.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
REPORT = re.compile(r"rank (\d+): (\d+) of \d+ images, on device (\d+) of (\d+), .+")


class Mpi(ProgramCase):
    program = Path(os.environ["CLOPS_MPI"]).resolve()

    def setUp(self):
        super().setUp()
        self.env |= OPEN_MPI
        (self.folder / "in").mkdir()

    def call(self, *words, ranks=2):
        device = [] if "--device" in words else ["--device", self.env.get("CLOPS_TEST_DEVICE", "")]
        return subprocess.run(
            [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks), self.program, *words, *device],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    def put_photos(self, count):
        noise = random.Random(1)
        for i in range(count):
            self.put(f"in/{i}.png", png(40, [noise.randbytes(3 * 40) for _ in range(20 + i)], 2))

    def thumbnails(self, ranks, shares):
        """The files that so many ranks make, once it is checked who made how many, and where."""
        result = self.call("in", f"out-{ranks}", "--side", "10", ranks=ranks)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        lines = sorted([*map(int, numbers)] for numbers in REPORT.findall(result.stdout))
        devices = lines[0][3]
        expected = [[rank, n, rank % devices + 1, devices] for rank, n in enumerate(shares)]
        self.assertEqual(lines, expected)
        return {path.name: path.read_bytes() for path in (self.folder / f"out-{ranks}").iterdir()}

    def test_any_number_of_ranks_makes_the_same_files(self):
        self.env["POCL_DEVICES"] = "pthread pthread"
        self.put_photos(6)
        self.put("in/ramp.npy", npy("f4", (20, 40), list(range(40)) * 20))
        self.put("in/notes.txt", b"not an image")
        files = self.thumbnails(1, [7])
        self.assertEqual(self.thumbnails(2, [4, 3]), files)
        self.assertEqual(self.thumbnails(4, [2, 2, 2, 1]), files)

        ramp = read_npy(files.pop("ramp.npy"))
        self.assertEqual(ramp.shape, (5, 10))
        for x in range(1, 9):
            self.assertAlmostEqual(ramp.values[x], 4 * x + 1.5, places=3)
        sizes = {f"{i}.png": (10, height, 3, 8) for i, height in enumerate([5, 5, 6, 6, 6, 6])}
        self.assertEqual({name: png_header(file) for name, file in files.items()}, sizes)

    def test_a_rank_may_have_no_image(self):
        self.put_photos(1)
        self.assertEqual(list(self.thumbnails(2, [1, 0])), ["0.png"])

    def test_a_bad_file_on_one_rank_leaves_the_output_as_it_was(self):
        self.put_photos(3)
        self.put("in/1.png", b"not an image")
        words = ["in", "out", "--side", "10"]
        self.assert_fails(words, r"in/1\.png: not a PNG")
        (self.folder / "out").mkdir()
        self.put("out/0.png", b"an earlier result")
        self.assert_fails(words, r"in/1\.png: not a PNG")

    def test_an_empty_or_missing_folder(self):
        self.assert_fails(["in", "out"], "in: no PNG, JPEG or .npy files")
        self.assert_fails(["absent", "out"], "absent: cannot list it: No such file")

    def test_the_output_may_not_be_the_input(self):
        self.put_photos(1)
        (self.folder / "link").symlink_to("in")
        self.assert_fails(["in", "link/"], "OUT is the same folder as IN", status=2)

    def test_no_device_matches(self):
        self.put_photos(1)
        self.assert_fails(["in", "out", "--device", "abacus"], "no OpenCL device matches")

    def test_help_is_printed_once(self):
        result = self.call("--help")
        self.assertEqual((result.returncode, result.stdout.count("Usage:")), (0, 1))


if __name__ == "__main__":
    unittest.main()
