"""Times NPP, PyTorch and OpenCV on an NVIDIA GPU, on the cases that clops-bench --json wrote."""

import argparse
import json
from pathlib import Path

import peer_npp
import peer_opencv
import peer_torch
from job import Job, time_us

PEERS = {"npp": peer_npp, "pytorch": peer_torch, "opencv-opencl": peer_opencv}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file, to which the peers' times are added")
    path = parser.parse_args().results
    results = json.loads(path.read_text())
    for peer in PEERS.values():
        print(peer.device())
    for result in results:
        if "job" not in result:
            continue
        job = Job(**result["job"])
        for name, peer in PEERS.items():
            times = [
                time_us([route() for _ in range(job.sets)], peer.finish)
                for route in peer.routes(job)
            ]
            if times:
                result["peers"][name] = min(times)
        others = "  ".join(f"{name} {us:.1f}" for name, us in result["peers"].items())
        print(f"{result['case']:36} {result['us']:8.1f}  {others}", flush=True)
    path.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
