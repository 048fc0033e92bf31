"""PyTorch's all-reduce between two ranks on one GPU, set up as "gpusol collective --self" is.

Prints a line of bytes and microseconds for each size among the arguments.
"""
import os
import sys
import tempfile

import torch
import torch.distributed as dist
import torch.multiprocessing


def seconds(data, repeats):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    dist.all_reduce(data)
    start.record()
    for _ in range(repeats):
        dist.all_reduce(data)
    end.record()
    end.synchronize()
    slowest = torch.tensor(start.elapsed_time(end) / 1e3 / repeats, device="cuda")
    dist.all_reduce(slowest, dist.ReduceOp.MAX)
    return slowest.item()


def rank(number, store):
    os.environ.update(NCCL_HOSTID=f"torch-{number}", NCCL_SOCKET_IFNAME="lo", NCCL_NET="Socket",
                      NCCL_NVLS_ENABLE="0", NCCL_MNNVL_ENABLE="0")
    dist.init_process_group("nccl", f"file://{store}", rank=number, world_size=2)
    for size in map(int, sys.argv[1:]):
        data = torch.zeros(size // 4, device="cuda")
        time = seconds(data, max(1, min(100, int(0.25 / seconds(data, 1)))))
        if number == 0:
            print(size, round(time * 1e6, 1), flush=True)
    dist.destroy_process_group()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(rank, (f"{folder}/store",), nprocs=2)
