"""The error that a refused export raises."""


class ExportError(ValueError):
    """Something cannot be exported. The message names it, the cause and the remedy."""
