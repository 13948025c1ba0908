"""What the importer does across nodes, and forms of operators that ONNX's node cases lack."""

import re

import numpy as np
from onnx_case import RANDOM, Case, model_of, noise, reference
from test_onnx_blocks import HALF, SINGLE, quantized_block, residual_block


class Graphs(Case):
    def compare(self, title, model, share=SINGLE, options=(), **inputs):
        path = self.save(model)
        ours, theirs = self.outputs(path, *options, **inputs), reference(path, **inputs)
        for number, (found, wanted) in enumerate(zip(ours, theirs, strict=True)):
            self.assert_agree(f"{title} {number}", found, wanted, share * abs(wanted).max())

    def figures(self, model, **inputs):
        text = self.printed(self.save(model), *self.input_words(inputs), "--bench")
        return dict(re.findall(r"^(\w+): +(\d+)", text, re.MULTILINE))

    def test_only_layers_have_kernels(self):
        # Three products, the pooling, and the copy of `sum`, which the pooling also reads.
        self.assertEqual(self.figures(residual_block(), x=noise(2, 8, 9, 11))["kernels"], "5")
        # Quantizing the input, and all the rest.
        self.assertEqual(
            self.figures(quantized_block(0.0213), x=noise(2, 16, 9, 11))["kernels"], "2"
        )

    def test_a_mask_is_harmless_in_halves(self):
        model = model_of(
            """(float[2, 5, 8] x, float[2, 1, 5] hidden) => (float[10, 5] y) {
                scores = MatMul (x, w)
                mask = Mul (hidden, lowest)
                masked = Add (scores, mask)
                rows = Reshape (masked, shape)
                y = Softmax (rows)
            }""",
            w=noise(8, 5),
            lowest=np.finfo(np.float32).min,
            shape=[10, 5],
        )
        hidden = np.float32([[[0, 0, 1, 0, 1]], [[1, 1, 1, 1, 1]]])
        self.compare("mask, f16", model, HALF, ["--half"], x=noise(2, 5, 8), hidden=hidden)

    def test_squares_do_not_overflow_in_halves(self):
        model = model_of(
            """(float[3, 8] x) => (float[3, 16] y) {
                large = MatMul (x, w)
                squares = Pow (large, two)
                mean = ReduceMean (squares, last)
                root = Sqrt (mean)
                y = Div (large, root)
            }""",
            w=noise(8, 16) * 1000,
            two=np.float32(2),
            last=[-1],
        )
        self.compare("squares, f16", model, HALF, ["--half"], x=noise(3, 8))

    def test_floats_after_a_product_of_halves_stay_floats(self):
        model = model_of(
            """(float16[2, 4] x) => (float[2, 1] y) {
                halves = MatMul (x, w)
                floats = Cast <to = 1> (halves)
                large = Mul (floats, gain)
                y = ReduceSum (large, last)
            }""",
            w=np.eye(4, dtype=np.float16),
            gain=np.float32(1e5),
            last=[-1],
        )
        self.compare("mixed precision", model, x=np.ones((2, 4), np.float16))

    def test_a_saturated_bias_does_not_wrap(self):
        model = model_of(
            """(int8[1, 4] x) => (float[1, 2] y) {
                a = DequantizeLinear (x, one)
                b = DequantizeLinear (w, one)
                c = DequantizeLinear (bias, one)
                y = Gemm (a, b, c)
            }""",
            one=np.float32(1),
            w=np.int8([[1, -1]] * 4),
            bias=np.int32([2**31 - 1, -(2**31)]),
        )
        (ours,) = self.outputs(self.save(model), x=np.ones((1, 4), np.int8))
        self.assert_agree("saturated bias", ours, np.float32([[2**31, -(2**31)]]), 0)

    def test_nearest_pixels_at_scales_that_a_float_cannot_hold(self):
        model = model_of(
            """(float[1, 1, 30, 25] x) => (float[1, 1, 10, 30] a, float[1, 1, 30, 32] b) {
                a = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">
                    (x, , above)
                b = Resize (x, , below)
            }""",
            above=np.float32([1, 1, 1 / 3, 1.2]),
            below=np.float32([1, 1, 1, 1.3]),
        )
        self.compare("nearest", model, 0, x=noise(1, 1, 30, 25))

    def test_volumes(self):
        model = model_of(
            """(float[2, 4, 5, 6, 7] x) => (float[n, c, d, h, w] a, float[n, e, f, g, i] b,
                                            float[n, j, k, l, m] p) {
                a = Conv <pads = [1, 0, 1, 2, 1, 0], strides = [2, 1, 2], group = 2> (x, w1, bias)
                b = ConvTranspose <pads = [1, 0, 0, 0, 1, 0], strides = [2, 1, 1]> (x, w2)
                p = AveragePool <kernel_shape = [3, 2, 2], pads = [1, 0, 1, 1, 1, 0]> (x)
            }""",
            w1=noise(6, 2, 2, 3, 2),
            bias=noise(6),
            w2=noise(4, 3, 2, 2, 1),
        )
        self.compare("volumes", model, x=noise(2, 4, 5, 6, 7))

    def test_resizes_on_the_librarys_grids(self):
        model = model_of(
            """(float[2, 3, 5, 7] x) => (float[2, 3, 13, 4] a, float[2, 3, 13, 4] b,
                                         float[2, 3, 13, 4] c) {
                a = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">
                    (x, , , sizes)
                b = Resize <mode = "linear"> (x, , , sizes)
                c = Resize <mode = "linear", coordinate_transformation_mode = "align_corners">
                    (x, , , sizes)
            }""",
            sizes=[2, 3, 13, 4],
        )
        self.compare("resize", model, x=noise(2, 3, 5, 7))

    def test_bytes_pass_through_pooling_to_a_matrix(self):
        # Scales that are powers of two leave nothing to round.
        w = RANDOM.integers(-128, 128, (36, 8), np.int8)
        scales = np.float32(2.0 ** RANDOM.integers(-8, 0, 8))
        model = model_of(
            """(int8[2, 4, 6, 6] x) => (float[2, 8] y) {
                real = DequantizeLinear (x, step, zero)
                pooled = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (real)
                flat = Flatten (pooled)
                weights = DequantizeLinear <axis = 1> (w, scales)
                y = MatMul (flat, weights)
            }""",
            step=np.float32(0.25),
            zero=np.int8(-3),
            w=w,
            scales=scales,
        )
        x = RANDOM.integers(-128, 128, (2, 4, 6, 6), np.int8)
        pooled = (x.reshape(2, 4, 3, 2, 3, 2).max(axis=(3, 5)).astype(np.float32) + 3) / 4
        (ours,) = self.outputs(self.save(model), x=x)
        self.assert_agree("bytes", ours, pooled.reshape(2, 36) @ (w * scales), 0)

    def test_a_shape_cannot_depend_on_an_image(self):
        model = model_of(
            """(int64[2, 2] x) => (int64[a, b] y) {
                shape = ReduceMax <keepdims = 0> (x, first)
                y = Reshape (x, shape)
            }""",
            first=[0],
        )
        words = self.input_words({"x": np.int64([[1, 4], [0, 0]])})
        result = self.call(self.save(model), *words, "--output-dir", "out")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "Reshape .* computed from an input of 2x2")
