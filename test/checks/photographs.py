"""scikit-image's photographs, prepared by Pillow as ImageNet's classifiers expect."""

import numpy as np
from PIL import Image
from skimage import data

NAMES = ("chelsea", "coffee", "astronaut", "rocket")
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)


def prepared(pixels, shorter=256, side=224, mean=MEAN, deviation=DEVIATION):
    """The shorter side resized, the centre cropped, and the channels normalised, as CHW."""
    image = Image.fromarray(pixels)
    width, height = (extent * shorter // min(image.size) for extent in image.size)
    left, top = (width - side) // 2, (height - side) // 2
    resized = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
    centre = resized[top : top + side, left : left + side]
    return ((centre / 255 - mean) / deviation).astype(np.float32).transpose(2, 0, 1).copy()


def classifier_inputs(**options):
    return np.stack([prepared(getattr(data, name)(), **options) for name in NAMES])
