"""Whole networks on photographs, in clops-onnx and in ONNX Runtime.

CLOPS_MODELS names the folder that export_networks.py wrote.
"""

import os
from pathlib import Path

import numpy as np
from onnx_case import Case, reference
from photographs import classifier_inputs
from PIL import Image
from skimage import data

MODELS = Path(os.environ["CLOPS_MODELS"]).resolve()
LOGITS = 1e-3


def top(count, logits):
    return np.argsort(-logits, kind="stable")[:, :count].tolist()


class Networks(Case):
    def both(self, name, x, *options):
        path = MODELS / f"{name}.onnx"
        return self.outputs(path, *options, input=x)[0], reference(path, input=x)[0]

    def assert_same_class(self, name, x, *options):
        ours, theirs = self.both(name, x, *options)
        print(f"{' '.join([name, *options]):<40} {abs(ours - theirs).max():.2g}", flush=True)
        self.assertEqual(top(1, ours), top(1, theirs))

    def assert_classifies(self, name, x):
        ours, theirs = self.both(name, x)
        self.assert_agree(name, ours, theirs, LOGITS)
        self.assertEqual(top(5, ours), top(5, theirs))
        self.assert_same_class(name, x, "--half")

    def test_resnet18(self):
        self.assert_classifies("resnet18", classifier_inputs())

    def test_resnet50(self):
        self.assert_classifies("resnet50", classifier_inputs())

    def test_vit_with_external_weights(self):
        self.assertTrue((MODELS / "vit.onnx.data").exists())
        self.assert_classifies("vit", classifier_inputs(shorter=224, mean=0.5, deviation=0.5))

    def test_quantized_resnet18(self):
        self.assert_same_class("resnet18-int8", classifier_inputs())

    def test_quantized_resnet50(self):
        self.assert_same_class("resnet50-int8", classifier_inputs())

    def test_mobilenet(self):
        self.assert_agree("mobilenetv2", *self.both("mobilenetv2", classifier_inputs()), LOGITS)

    def test_unet_at_another_size(self):
        x = classifier_inputs()[:3, :, :132, :188]
        self.assert_agree("unet", *self.both("unet", x), LOGITS)

    def test_photo(self):
        Image.fromarray(data.chelsea()).save(self.folder / "cat.png")
        path = MODELS / "resnet18.onnx"
        text = self.printed(path, "--image", "cat.png", "--labels", MODELS / "labels.txt")
        (theirs,) = reference(path, input=classifier_inputs()[:1])
        self.assertEqual([[int(line.split()[0]) for line in text.splitlines()]], top(5, theirs))
        self.assertIn("Egyptian cat", text.splitlines()[0])
