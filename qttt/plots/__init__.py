"""The pictures of `qttt plot`. Each function draws on a figure and returns it."""

from qttt.errors import require_extra

require_extra("plot", "a picture", "matplotlib")
