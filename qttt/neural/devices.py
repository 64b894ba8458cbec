"""Where a network trains, and how it makes the most of that hardware."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import torch

from qttt.checks import named
from qttt.errors import InputError
from qttt.neural.learner import Learner
from qttt.words import quoted


def choose_device(name: str | None) -> torch.device:
    """The named device, or by default a GPU when torch sees one."""
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.ones(1, device=device).cpu()
    except Exception as error:  # torch has a different error for each way that a device is absent
        cause = f"torch cannot use the device {quoted(name)}; try {named('device', 'cpu')}"
        raise InputError(cause) from error
    return device


@contextmanager
def at_full_speed(learner: Learner) -> Iterator[None]:
    """Small operations lose from torch's threads; big ones gain from bfloat16 in hardware."""
    threads, on_cpu = torch.get_num_threads(), learner.device.type == "cpu"
    with ExitStack() as stack:
        if learner.cores != "operations":
            torch.set_num_threads(1)
        if learner.cores == "parts" and on_cpu and threads > 1:
            learner.map = stack.enter_context(ThreadPoolExecutor(threads)).map
        if learner.cores == "operations" and on_cpu:
            learner.bf16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
        elif learner.cores != "one" and learner.device.type == "cuda":
            learner.bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        try:
            yield
        finally:
            learner.bf16, learner.map = False, map
            torch.set_num_threads(threads)
