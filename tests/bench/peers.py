"""Runs the benchmark in peers.c, with PyTorch's copy_ as a further method if it is installed."""

import ctypes
import functools
import importlib.util
import sys
import types
from typing import Any

PeerCopy = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_uint64] * 3, ctypes.c_void_p)


def torch_method() -> Any:
    import torch

    @functools.cache
    def tensor(address: int, size: int) -> torch.Tensor:
        view = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
        return torch.as_tensor(types.SimpleNamespace(__cuda_array_interface__=view))

    def copy(dst: int, src: int, size: int, stream: int) -> int:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream)):
            tensor(dst, size).copy_(tensor(src, size))
        return 0

    return PeerCopy(copy)


def main(library: str) -> int:
    method = torch_method() if importlib.util.find_spec("torch") else None
    return int(ctypes.CDLL(library).peers_run(method))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
