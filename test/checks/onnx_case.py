"""Builds tiny models, and runs them in ONNX Runtime and in the clops-onnx named by CLOPS_ONNX."""

import os
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from program_case import ProgramCase

RANDOM = np.random.default_rng(0)


def noise(*shape, low=-1.0, high=1.0):
    return RANDOM.uniform(low, high, shape).astype(np.float32)


def model_of(graph, **weights):
    """From a graph in ONNX's text form, and arrays for its initializers."""
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 20]> graph {graph}')
    for name, values in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(values), name))
    return model


def reference(path, **inputs):
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return session.run(None, inputs)


class Case(ProgramCase):
    program = Path(os.environ["CLOPS_ONNX"]).resolve()

    def save(self, model):
        self.put("model.onnx", model.SerializeToString())
        return self.folder / "model.onnx"

    def input_words(self, inputs):
        words = []
        for number, (name, array) in enumerate(inputs.items()):
            np.save(self.folder / f"in{number}.npy", array)
            words += ["--input", f"{name}=in{number}.npy"]
        return words

    def printed(self, *words):
        """What a run that succeeds prints. Its stderr has only progress."""
        result = self.call(*words)
        complaints = re.sub(r"compiling: \d+ of \d+ kernels\n", "", result.stderr)
        self.assertEqual((result.returncode, complaints), (0, ""))
        return result.stdout

    def outputs(self, path, *options, **inputs):
        self.printed(path, *self.input_words(inputs), "--output-dir", "out", *options)
        count = len(list((self.folder / "out").iterdir()))
        return [np.load(self.folder / f"out/{number}.npy") for number in range(count)]

    def assert_agree(self, title, ours, theirs, bound):
        """Prints the largest difference, and holds it to the bound."""
        self.assertEqual((ours.shape, ours.dtype), (theirs.shape, theirs.dtype))
        largest = abs(ours.astype(float) - theirs).max()
        print(f"{title:<40} {largest:<8.2g} bound {bound:.2g}", flush=True)
        self.assertLessEqual(largest, bound)
