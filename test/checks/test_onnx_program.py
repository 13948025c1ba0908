"""clops-onnx's files, photos and timings."""

import json
import os
import pty
import re
import subprocess

import numpy as np
import onnx
from onnx_case import Case, model_of, noise
from photographs import prepared
from PIL import Image
from skimage import data

COPY = "(float{0} x) => (float{0} y) {{ y = Identity (x) }}"
# One step of a byte, over the least deviation.
ONE_STEP = 1.01 / 255 / 0.224


def classifier(last="Identity"):
    """Its logits are 0 to 6, whatever the photo."""
    return model_of(
        f"""(float[batch, 3, 8, 8] x) => (float[batch, 7] y) {{
            flat = Flatten (x)
            logits = Gemm (flat, w, bias)
            y = {last} (logits)
        }}""",
        w=np.zeros((192, 7), np.float32),
        bias=np.float32([3, 0, 6, 1, 5, 2, 4]),
    )


class Files(Case):
    def test_every_type_and_rank_goes_in_and_out_in_order(self):
        types = ("?", "u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4")
        shapes = [(), (3,), (2, 3), (0, 2), (2, 1, 3, 2), (1, 2, 1, 2, 3, 2), *[(2, 3, 4)] * 4]
        arrays = {
            f"x{9 - number}": np.asfortranarray(noise(*shape, low=0, high=99))
            .astype(dtype)
            .reshape(shape, order="F")
            for number, (dtype, shape) in enumerate(zip(types, shapes, strict=True))
        }
        model = model_of("() => () {}")
        for name, array in arrays.items():
            kind = onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            model.graph.input.append(onnx.helper.make_tensor_value_info(name, *kind))
            model.graph.output.append(onnx.helper.make_tensor_value_info("y" + name, *kind))
            model.graph.node.append(onnx.helper.make_node("Identity", [name], ["y" + name]))
        outputs = self.outputs(self.save(model), **arrays)
        for output, array in zip(outputs, arrays.values(), strict=True):
            np.testing.assert_array_equal(output, array, strict=True)

    def test_any_byte_but_0_is_true(self):
        path = self.save(model_of("(bool[3] x) => (float[3] y) { y = Cast <to = 1> (x) }"))
        (ours,) = self.outputs(path, x=np.uint8([0, 2, 255]).view(bool))
        np.testing.assert_array_equal(ours, [0, 1, 1])


class Photos(Case):
    def seen(self, pixels, shape, *options):
        """The input that a photo becomes."""
        Image.fromarray(pixels).save(self.folder / "photo.png")
        path = self.save(model_of(COPY.format(shape)))
        return self.outputs(path, "--image", "photo.png", *options)[0][0]

    def test_preparation_is_pillows(self):
        cat = data.chelsea()
        ours = self.seen(cat, "[batch, 3, height, width]")
        self.assert_agree("a wide photo", ours, prepared(cat), ONE_STEP)
        tall = cat.transpose(1, 0, 2)
        options = ["--crop", "1", "--mean", "0.5", "--deviation", "0.3,0.4,0.5"]
        ours = self.seen(np.dstack([tall, tall[..., 0]]), "[1, 96, 96, 3]", *options)
        theirs = prepared(tall, 96, 96, 0.5, (0.3, 0.4, 0.5)).transpose(1, 2, 0)
        self.assert_agree("a tall photo with alpha, as NHWC", ours, theirs, ONE_STEP)

    def test_grey_of_16_bits(self):
        options = ["--mode", "bicubic", "--mean", "0,0.5,1", "--deviation", "1"]
        ours = self.seen(np.full((5, 9), 13107, np.uint16), "[1, 3, 4, 6]", *options)
        np.testing.assert_allclose(ours.T, np.tile([0.2, -0.3, -0.8], (6, 4, 1)), atol=1e-6)

    def test_top_five(self):
        Image.fromarray(data.chelsea()).save(self.folder / "cat.jpg")
        labels = "zero\r\none\r\ntwo\r\nthree\r\nfour\r\nfive\r\nsix and a half\r\n\r\n"
        self.put("labels", labels.encode("utf-8-sig"))
        lines = ["2 63.27% two", "4 23.28% four", "6 8.56% six and a half"]
        lines += ["0 3.15% zero", "5 1.16% five"]
        for last in ("Identity", "Softmax"):
            text = self.printed(
                self.save(classifier(last)), "--image", "cat.jpg", "--labels", "labels"
            )
            self.assertEqual([" ".join(line.split()) for line in text.splitlines()], lines)
        self.put("labels", b"cat\ndog\n")
        words = ["model.onnx", "--image", "cat.jpg", "--labels", "labels", "--output-dir", "out"]
        self.assert_fails(words, "2 labels but the model has 7 classes")
        self.put("labels", labels.encode("utf-16"))
        self.assert_fails(words, "not UTF-8")


class Timings(Case):
    def test_bench_profile_and_trace(self):
        words = ["--bench", "--profile", "--trace", "trace.json", "--extent", "batch=5"]
        text = self.printed(self.save(classifier("Softmax")), *words)
        self.assertIn('"x" f32 5x3x8x8', text)
        figures = dict(re.findall(r"^(\w+): +([\d.]+)", text, re.MULTILINE))
        self.assertGreater(float(figures["run"]), 0)
        self.assertLessEqual({"ready", "scratch", "live"}, figures.keys())
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual(len(events), int(figures["kernels"]))
        for event in events:
            self.assertIn(event["name"], text)

    def test_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        device = self.env.get("CLOPS_TEST_DEVICE", "")
        words = [self.program, self.save(classifier()), "--bench", "--device", device]
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        self.assertRegex(os.read(screen, 4096), rb"compiling: (\d+) of \1 kernels\r")
        os.close(screen)
        os.close(terminal)
