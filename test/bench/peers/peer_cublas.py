"""cuBLAS, through PyTorch."""

from functools import partial

import torch
from job import Job, Launch, Routes
from products import noise, replayed_us
from torch.nn import functional

timed_us = replayed_us


def device() -> str:
    return f"cuBLAS of CUDA {torch.version.cuda} on {torch.cuda.get_device_name()}"


def routes(job: Job) -> Routes:
    product = job.product
    if not product or job.op not in ("matmul", "fully_connected"):
        return []
    m, n, k = job.batch * job.size[0], product.outputs, job.channels
    make = partial(noise, job.type)

    def multiplied() -> Launch:
        function = torch._int_mm if job.type == "s8" else torch.mm
        return partial(function, make(m, k), make(n, k).T if product.transposed else make(k, n))

    def connected() -> Launch:
        return partial(functional.linear, make(m, k), make(n, k), make(n))

    return [multiplied if job.op == "matmul" else connected]
