"""Exports networks from PyTorch as ONNX files, with a symbolic batch.

The pretrained weights come from Hugging Face. A file that is already in the folder is kept.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import onnx
import timm
import torch
import torchvision
import transformers
from onnxruntime import quantization
from photographs import classifier_inputs
from torch import nn


class Logits(nn.Module):
    """A classifier of Transformers that returns a tensor."""

    def __init__(self, name):
        super().__init__()
        self.classifier = transformers.AutoModelForImageClassification.from_pretrained(name)

    def forward(self, x):
        return self.classifier(x).logits


class UNet(nn.Module):
    """Three levels. One grows by a transposed convolution, and one by a bilinear resize."""

    def __init__(self):
        super().__init__()

        def layer(before, after):
            return nn.Conv2d(before, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()

        def block(before, after):
            return nn.Sequential(*layer(before, after), *layer(after, after))

        self.down = nn.ModuleList([block(3, 16), block(16, 32), block(32, 64)])
        self.grow = nn.ModuleList(
            [nn.ConvTranspose2d(64, 32, 2, 2), nn.Upsample(scale_factor=2, mode="bilinear")]
        )
        self.up = nn.ModuleList([block(64, 32), block(48, 16)])
        self.head = nn.Conv2d(16, 2, 1)

    def forward(self, x):
        levels = [self.down[0](x)]
        for block in self.down[1:]:
            levels.append(block(nn.functional.max_pool2d(levels[-1], 2)))
        x = levels.pop()
        for grow, block in zip(self.grow, self.up, strict=True):
            x = block(torch.cat([levels.pop(), grow(x)], 1))
        return self.head(x)


def untrained(make):
    """Random weights, with batch norms fitted to photographs so that the signal does not fade."""
    torch.manual_seed(0)
    network = make()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = None
            nn.init.uniform_(module.weight, 0.5, 1)
            nn.init.uniform_(module.bias, 0, 1)
    with torch.no_grad():
        network(torch.from_numpy(classifier_inputs()))
    return network


def export(make, path, symbols=None, **options):
    example = torch.from_numpy(classifier_inputs()[:2])
    torch.onnx.export(
        make().eval(),
        (example,),
        path,
        input_names=["input"],
        output_names=["output"],
        dynamic_shapes=({0: "batch", **(symbols or {})},),
        verbose=False,
        **{"external_data": False, **options},
    )


def quantize(source, path):
    """Static quantization, as QDQ pairs: u8 activations, and s8 weights with a scale a channel."""

    class Photographs(quantization.CalibrationDataReader):
        batches = iter([{"input": classifier_inputs()}])

        def get_next(self):
            return next(self.batches, None)

    quantization.quantize_static(
        onnx.load(source),
        path,
        Photographs(),
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        # Without VNNI, ONNX Runtime's sums of 8-bit weights saturate.
        reduce_range=True,
    )


def main():
    def from_timm(name):
        return partial(timm.create_model, name, pretrained=True)

    def quantized(name):
        return lambda path: quantize(made(name), path)

    recipes = {
        "resnet18": partial(export, from_timm("resnet18.a1_in1k")),
        "resnet50": partial(export, from_timm("resnet50.a1_in1k")),
        "resnet18-int8": quantized("resnet18"),
        "resnet50-int8": quantized("resnet50"),
        "mobilenetv2": partial(export, partial(untrained, torchvision.models.mobilenet_v2)),
        "unet": partial(export, partial(untrained, UNet), symbols={2: "height", 3: "width"}),
        "vit": partial(export, partial(Logits, "google/vit-base-patch16-224"), external_data=True),
    }

    def made(name):
        path = options.folder / f"{name}.onnx"
        if not path.exists():
            # An export that is interrupted leaves nothing that a later run would keep.
            with tempfile.TemporaryDirectory(dir=options.folder) as aside:
                recipes[name](Path(aside, path.name))
                for file in sorted(Path(aside).iterdir(), reverse=True):
                    file.rename(options.folder / file.name)
        return path

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=recipes, default=recipes)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        print(made(name), flush=True)
    labels = timm.data.ImageNetInfo().label_descriptions()
    (options.folder / "labels.txt").write_text("\n".join(labels) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
