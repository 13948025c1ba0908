"""The blocks that networks are made of, in clops-onnx and in ONNX Runtime."""

import numpy as np
import onnx
from onnx_case import RANDOM, Case, model_of, noise, reference

# As shares of the largest result: a few dozen roundings in f32, and a few in f16.
SINGLE = 64 * 2**-24
HALF = 8 * 2**-11


def residual_block():
    return model_of(
        """(float[batch, 8, h, w] x) => (float[batch, 5] y, float[batch, 8, h, w] sum) {
            a = Conv <pads = [1, 1, 1, 1]> (x, w1)
            b = BatchNormalization (a, gain, shift, mean, variance)
            c = Relu (b)
            d = Conv (c, w2, bias)
            e = Add (d, x)
            sum = Relu (e)
            pooled = GlobalAveragePool (sum)
            flat = Flatten (pooled)
            y = Gemm <transB = 1> (flat, w3)
        }""",
        w1=noise(12, 8, 3, 3) / 8,
        gain=noise(12),
        shift=noise(12),
        mean=noise(12),
        variance=noise(12, low=0.5),
        w2=noise(8, 12, 1, 1),
        bias=noise(8),
        w3=noise(5, 8),
    )


def attention_block():
    return model_of(
        """(float[batch, 7, 16] x) => (float[batch, 7, 16] y) {
            normal = LayerNormalization (x, gain, shift)
            all = MatMul (normal, w1)
            first = Shape <end = 2> (x)
            shape = Concat <axis = 0> (first, last)
            parted = Reshape (all, shape)
            heads = Transpose <perm = [0, 2, 1, 3]> (parted)
            queries, keys, values = Split <axis = 1, num_outputs = 3> (heads)
            turned = Transpose <perm = [0, 1, 3, 2]> (keys)
            scores = MatMul (queries, turned)
            scaled = Mul (scores, scale)
            weights = Softmax (scaled)
            mixed = MatMul (weights, values)
            tokens = Transpose <perm = [0, 2, 1, 3]> (mixed)
            whole = Shape (x)
            joined = Reshape (tokens, whole)
            projected = MatMul (joined, w2)
            active = Gelu (projected)
            y = Add (active, x)
        }""",
        gain=noise(16),
        shift=noise(16),
        w1=noise(16, 48) / 2,
        last=[6, 8],
        scale=np.float32(8**-0.5),
        w2=noise(16, 16) / 2,
    )


def quantized_block(step):
    scales = noise(16, low=0.001, high=0.002)
    return model_of(
        """(float[batch, 16, 9, 11] x) => (float[batch, 16, 9, 11] y) {
            xq = QuantizeLinear (x, x_scale, zero)
            xr = DequantizeLinear (xq, x_scale, zero)
            wr = DequantizeLinear <axis = 0> (w, w_scales, w_zeros)
            br = DequantizeLinear <axis = 0> (bias, bias_scales)
            c = Conv <pads = [1, 1, 1, 1]> (xr, wr, br)
            cq = QuantizeLinear (c, step, zero)
            cr = DequantizeLinear (cq, step, zero)
            s = Add (cr, xr)
            sq = QuantizeLinear (s, step, zero)
            y = DequantizeLinear (sq, step, zero)
        }""",
        x_scale=np.float32(0.009),
        zero=np.uint8(120),
        w=RANDOM.integers(-63, 64, (16, 16, 3, 3), np.int8),
        w_scales=scales,
        w_zeros=np.zeros(16, np.int8),
        bias=RANDOM.integers(-9999, 9999, 16, np.int32),
        bias_scales=scales * np.float32(0.009),
        step=np.float32(step),
    )


class Blocks(Case):
    def compare(self, title, path, x, share, *options):
        pairs = zip(self.outputs(path, *options, x=x), reference(path, x=x), strict=True)
        for ours, theirs in pairs:
            self.assert_agree(title, ours, theirs, share * abs(theirs).max())

    def test_residual_block(self):
        path, x = self.save(residual_block()), noise(2, 8, 9, 11)
        self.compare("residual block", path, x, SINGLE)
        self.compare("residual block, f16", path, x, HALF, "--half")

    def test_weights_in_an_external_file(self):
        path = self.folder / "models/block.onnx"
        path.parent.mkdir()
        onnx.save(residual_block(), path, save_as_external_data=True, size_threshold=0)
        self.compare("external weights", path, noise(2, 8, 9, 11), SINGLE)

    def test_attention_block(self):
        self.compare("attention block", self.save(attention_block()), noise(3, 7, 16), SINGLE)

    def test_quantized_block(self):
        step = 0.0213
        path, x = self.save(quantized_block(step)), noise(2, 16, 9, 11)
        (ours,), (theirs,) = self.outputs(path, x=x), reference(path, x=x)
        # Only a value that is next to a tie can round the other way.
        self.assert_agree("quantized block", ours, theirs, 1.01 * step)
        self.assertLess(np.mean(abs(ours - theirs) > step / 2), 0.01)
