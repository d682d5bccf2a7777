"""What the companion raises."""


class Error(RuntimeError):
    """A failure whose message names the cause and the next step."""


class ExportError(Error):
    """torch.export failed. Its own error is the `__cause__`."""

    def __init__(self, message: str, module_path: str = "") -> None:
        super().__init__(message)
        self.module_path = module_path
        """The innermost module that does not export, for `get_submodule`; empty for the model itself."""
