"""Something that the user has to fix."""


class RenderError(Exception):
    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
