"""Times peers on an NVIDIA GPU, on the cases that clops-bench --json wrote."""

import argparse
import json
import statistics
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from job import Job, Launch, time_us

# The module of each peer. It is loaded only for a job of its kind.
IMAGE_PEERS = {"npp": "peer_npp", "pytorch": "peer_torch", "opencv-opencl": "peer_opencv"}
PRODUCT_PEERS = {"cublas": "peer_cublas", "cudnn": "peer_cudnn"}


@cache
def introduce(peer: ModuleType) -> None:
    print(peer.device())


def timed_us(peer: ModuleType, launches: list[Launch], batch_us: float) -> float:
    if hasattr(peer, "timed_us"):
        return peer.timed_us(launches, batch_us)
    return time_us(launches, peer.finish, batch_us)


def time_peers(job: Job, batch_us: float) -> dict[str, float]:
    """The time of each peer's quickest route."""
    best: dict[str, float] = {}
    for name, module in (PRODUCT_PEERS if job.product else IMAGE_PEERS).items():
        peer = import_module(module)
        for route in peer.routes(job):
            introduce(peer)
            try:
                us = timed_us(peer, [route() for _ in range(job.sets)], batch_us)
            except RuntimeError as error:
                print(f"a route of {name} failed: {error}", file=sys.stderr)
            else:
                best[name] = min(us, best.get(name, us))
    return best


def summarise_layers(results: list[dict]) -> None:
    """How much faster clops is than cuDNN and cuBLAS, on the layers of each network and of all."""
    groups: dict[str, dict[str, float]] = {}
    for result in results:
        times = [us for name, us in result["peers"].items() if name in PRODUCT_PEERS]
        if times and result["job"]["product"]["bias"]:
            for group in (" ".join(result["case"].split()[:2]), "all layers"):
                groups.setdefault(group, {})[result["case"]] = min(times) / result["us"]
    for group, ratios in sorted(groups.items()):
        mean = statistics.geometric_mean(ratios.values())
        worst, case = min((ratio, case) for case, ratio in ratios.items())
        print(f"{group}: geometric mean {mean:.2f}x, worst {worst:.2f}x ({case})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="the peers' times are added to them")
    parser.add_argument("--brief", action="store_true", help="short batches")
    parser.add_argument("--resume", action="store_true", help="skip the cases that it has timed")
    options = parser.parse_args()
    everything = []
    for path in options.files:
        results = json.loads(path.read_text())
        everything += results
        for result in results:
            if "job" not in result:
                continue
            peers = result["peers"]
            if not options.resume or not peers.keys() & {"npp", "pytorch", *PRODUCT_PEERS}:
                peers |= time_peers(Job(**result["job"]), 2_000 if options.brief else 15_000)
                path.write_text(json.dumps(results, indent=1))
            own = result["us"]
            others = "  ".join(f"{name} {us:.1f} ({us / own:.2f}x)" for name, us in peers.items())
            print(f"{result['case']:44} {own:8.1f}  {others}", flush=True)
    summarise_layers(everything)


if __name__ == "__main__":
    main()
