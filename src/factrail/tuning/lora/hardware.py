"""Getting the most out of this machine: the device, the precision, the threads and the allocator."""

import ctypes
import platform
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

from factrail.errors import InputError
from factrail.execution.cpus import usable_cpus

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3
_MEBIBYTE = 1 << 20


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bf16 or else int8 where the hardware multiplies it, which is faster than fp32. Emulated, it is slower."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    if not torch.backends.mkldnn.is_available():
        return torch.float32
    if torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.int8 if torch.cpu._is_avx2_supported() else torch.float32


@contextmanager
def worker_pool(device: torch.device, threads: int | None, most: int) -> Iterator[ThreadPoolExecutor]:
    """At most `most` workers, with `threads` shared among them.

    Workers that each take a part of a batch wait for each other once a step. Torch's own threads wait at every
    operation, so they stall whenever another job takes one of their cores.
    """
    if threads is not None and threads < 1:
        raise InputError(f"threads must be a whole number from 1 up, not {threads!r}.")
    threads = threads or usable_cpus()
    workers = min(threads, most) if device.type == "cpu" else 1
    before, each = torch.get_num_threads(), threads // workers
    torch.set_num_threads(each)
    try:
        with _heap_kept(), ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(each,)) as pool:
            yield pool
    finally:
        torch.set_num_threads(before)


@contextmanager
def _heap_kept() -> Iterator[None]:
    """Stop glibc from returning each step's activations to the system, only to fault them in again at the next."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 * _MEBIBYTE)
    libc.mallopt(_M_TRIM_THRESHOLD, 2047 * _MEBIBYTE)
    # A thread's heap comes in pieces of 64 MiB, and an empty piece is kept only if the padding is as large.
    libc.mallopt(_M_TOP_PAD, 128 * _MEBIBYTE)
    try:
        yield
    finally:
        # The settings cannot be read. These are where glibc's own adjustment of them ends up.
        libc.mallopt(_M_TRIM_THRESHOLD, 64 * _MEBIBYTE)
        libc.mallopt(_M_TOP_PAD, _MEBIBYTE // 8)
        libc.malloc_trim(0)
