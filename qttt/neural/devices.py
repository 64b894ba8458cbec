"""Where a network trains, and how it makes the most of that hardware."""

from collections.abc import Iterator
from contextlib import contextmanager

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
    """A small model loses from torch's threads, and a large one gains from bfloat16 in hardware."""
    threads = torch.get_num_threads()
    if learner.is_large:
        learner.bf16 = _has_bf16(learner.device)
    else:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        learner.bf16 = False
        torch.set_num_threads(threads)


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device.type == "cpu" and bool(is_supported())
