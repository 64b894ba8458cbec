"""How a result shows in a notebook."""


class HasScreen:
    """A result that shows as its command's screen does, where a notebook would list its fields."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/plain": str(self)}
