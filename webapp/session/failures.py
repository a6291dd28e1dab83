"""Turns an exception into what the page shows: a traceback, and the lines to mark."""

import re
import traceback

import pykernels as pk

from . import script

_MAX_CHARACTERS = 20_000


def describe_failure(error, code):
    summary = traceback.TracebackException.from_exception(error)
    own_frames = [frame for frame in summary.stack if script.is_own(frame.filename)]
    if own_frames or isinstance(error, SyntaxError):  # otherwise the fault is the library's
        summary.stack = traceback.StackSummary.from_list(own_frames)
    text = "".join(summary.format()).rstrip()
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS // 2]}\n…\n{text[-_MAX_CHARACTERS // 2 :]}"

    marks = []
    if isinstance(error, pk.ShaderCompileError):
        marks = _glsl_marks(error, code.split("\n"))
    elif isinstance(error, SyntaxError) and error.filename == script.filename() and error.lineno:
        marks = [{"line": error.lineno, "message": f"{type(error).__name__}: {error.msg}"}]
    in_editor = [frame for frame in own_frames if frame.filename == script.filename()]
    if not marks and in_editor:
        lines = "".join(summary.format_exception_only()).strip().split("\n")
        message = lines[-1 if isinstance(error, SyntaxError) else 0]
        marks = [{"line": in_editor[-1].lineno, "message": message[:500]}]
    return {"text": text, "marks": marks}


def _glsl_marks(error, script_lines):
    """Finds each faulty line of the shader in the script's strings, by its text."""
    shader = [line.strip() for line in error.source.replace("pk_main", "main").split("\n")]

    def shader_line(index):
        return shader[index] if 0 <= index < len(shader) else ""

    def agreement(index, place):
        near = [(shader_line(index + step), place + step) for step in range(-3, 4)]
        return sum(
            bool(t) and 0 <= at < len(script_lines) and t in script_lines[at] for t, at in near
        )

    marks = []
    for number, message in re.findall(r"ERROR: \d+:(\d+): (.*)", error.log):
        index = int(number) - 1
        text = shader_line(index)
        places = [place for place, line in enumerate(script_lines) if text and text in line]
        if places:
            best = max(places, key=lambda place, index=index: agreement(index, place))
            marks.append({"line": best + 1, "message": f"GLSL: {message}"})
    return marks
