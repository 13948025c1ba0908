"""Fills a folder with ONNX's small node cases, with all inputs but the first as initializers."""

import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    cases = collect_testcases(None)

for number, case in enumerate(cases):
    model, (inputs, _) = case.model, case.data_sets[0]
    for port, array in zip(model.graph.input[1:], inputs[1:], strict=True):
        if isinstance(array, np.ndarray | np.generic):
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, port.name))
    if number % 16 == 0 and model.graph.initializer:
        weights = model.graph.initializer[0]
        weights.data_location = onnx.TensorProto.EXTERNAL
        weights.external_data.add(key="location", value="weights")
        weights.external_data.add(key="offset", value="8")
    for opset in model.opset_import:
        opset.version = min(max(opset.version, 11), 24)
    if model.ByteSize() < 4096:
        Path(sys.argv[1], f"{case.name}.onnx").write_bytes(model.SerializeToString())
