"""Times whole networks in the peers of `clops-onnx --bench`, on random inputs."""

import argparse
from pathlib import Path

from job import time_us


def time_pytorch(name: str, batch: int) -> float:
    """In f16 with channels last, batch norm folded, and replayed as a CUDA graph."""
    import torch
    import torchvision
    from torch.fx.experimental.optimization import fuse

    torch.backends.cudnn.benchmark = True
    form = {"device": "cuda", "dtype": torch.float16, "memory_format": torch.channels_last}
    network = fuse(torchvision.models.get_model(name).eval()).to(**form)
    x = torch.randn(batch, 3, 224, 224).to(**form)
    graph = torch.cuda.CUDAGraph()
    with torch.inference_mode():
        network(x)  # cuDNN cannot choose its kernels during the capture
        with torch.cuda.graph(graph):
            network(x)
    return time_us([graph.replay], torch.cuda.synchronize, 50_000)


def time_onnxruntime(model: Path, batch: int) -> float:
    """The CPU provider, on all cores. Any other symbolic extent is 224."""
    import numpy as np
    import onnxruntime

    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    (image,) = session.get_inputs()
    shape = [batch, *(extent if isinstance(extent, int) else 224 for extent in image.shape[1:])]
    inputs = {image.name: np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)}
    return time_us([lambda: session.run(None, inputs)], lambda: None, 200_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "networks",
        nargs="*",
        default=["resnet50", "mobilenet_v2"],
        help="a file goes to ONNX Runtime on the CPU, and torchvision's name to PyTorch on CUDA",
    )
    parser.add_argument("--batch", type=int, nargs="+", default=[1, 32])
    options = parser.parse_args()
    for name in options.networks:
        for batch in options.batch:
            if name.endswith(".onnx"):
                peer, us = "onnxruntime", time_onnxruntime(Path(name), batch)
            else:
                peer, us = "pytorch", time_pytorch(name, batch)
            print(f"{Path(name).stem:16} batch {batch:<3} {peer} {us / 1000:.3f} ms", flush=True)


if __name__ == "__main__":
    main()
