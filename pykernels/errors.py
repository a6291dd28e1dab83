"""The exceptions that are particular to running on a GPU."""

from contextvars import ContextVar

# The messages of the TracedValueErrors within the innermost transform, caught or not.
refusals: ContextVar[list[str] | None] = ContextVar("refusals", default=None)


class WebGLUnavailableError(RuntimeError):
    """There is no WebGL2 here: this is not a browser, or the browser has it turned off."""


class WebGPUUnavailableError(RuntimeError):
    """WebGPU was asked for, and this browser or this way of running Python cannot give it."""


class ShaderCompileError(RuntimeError):
    """GLSL did not compile or link. The message shows the source with the line marked."""

    def __init__(self, message: str, source: str = "", log: str = "") -> None:
        super().__init__(message)
        self.source = source
        self.log = log


class ContextLostError(RuntimeError):
    """The browser took the GPU context away, and the arrays that it held are gone."""


class OutOfMemoryError(MemoryError):
    """An array does not fit on the GPU."""


class TracedValueError(TypeError):
    """A function under `pk.jit` or `pk.grad` did something that they cannot follow."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        if (noted := refusals.get()) is not None:
            noted.append(message)


class KernelError(SyntaxError):
    """A kernel's Python cannot be translated. As a SyntaxError, it knows its file and line."""

    def __str__(self) -> str:
        if self.text is None or self.offset is None or self.end_offset is None:
            return super().__str__()
        code = self.text.strip()
        margin = self.offset - 1 - self.text.index(code)
        caret = " " * margin + "^" * max(self.end_offset - self.offset, 1)
        return f'{self.msg}\n  File "{self.filename}", line {self.lineno}\n    {code}\n    {caret}'
