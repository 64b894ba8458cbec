"""Training networks. This is the only package that imports torch, and it never uses the solver."""

from qttt.errors import require_extra

require_extra("neural", "training a network, or opening a .pt file,", "torch")
