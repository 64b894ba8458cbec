"""Orthogonalised momentum (the Muon method), for the line network's square matrices.

Every direction of a matrix then learns at one pace, and a rare pattern such as four in a line is
not drowned by the common ones. torch's own version takes one matrix at a time, in bfloat16, which
on a CPU is slower than the pass through the network.
"""

import torch
from torch import Tensor

MOMENTUM = 0.95
DECAY = 0.01
# Five rounds of this odd polynomial take every singular value near to 1.
POLYNOMIAL = (3.4445, -4.775, 2.0315)


@torch.no_grad()
def orthogonal_step(matrices: list[Tensor], momentum: Tensor, rate: float) -> None:
    """Use up the gradients of `matrices`. `momentum` is their stack's, and is updated in place."""
    gradients = torch.stack([matrix.grad for matrix in matrices if matrix.grad is not None])
    steps = gradients.lerp(momentum.lerp_(gradients, 1 - MOMENTUM), MOMENTUM)
    steps /= steps.norm(dim=(1, 2), keepdim=True) + 1e-9
    a, b, c = POLYNOMIAL
    for _ in range(5):
        square = steps @ steps.mT
        steps = a * steps + (b * square + c * square @ square) @ steps
    for matrix, step in zip(matrices, steps, strict=True):
        matrix.mul_(1 - rate * DECAY).sub_(step, alpha=rate)
        matrix.grad = None
