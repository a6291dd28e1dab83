"""Compute kernels, whose threads cooperate. On WebGPU, each takes over from a portable kernel for
the shapes at which it is faster."""

from ...glsl.source import braced, function, lines
from ..build import device_info

THREADS = 256  # the most that every device allows in a workgroup


def unrolled(name: str, count: int, *body: str) -> str:
    """A loop, written out. An array that any computed subscript reaches leaves the registers."""
    return lines(*(braced(f"const int {name} = {k};", *body) for k in range(count)))


def write_four(is_aligned: bool) -> str:
    """GLSL that defines `writeFour`, for rows that are whole texels or else an unpacked output."""
    aligned = "setOutput(values);\nwriteTexel(index >> 2);"
    one_by_one = """
        for (int lane = 0; lane < min(left, 4); lane++) {
          setOutput(values.x);
          writeElement(index + lane);
          values = values.yzwx;
        }
    """
    signature = "void writeFour(int index, int left, vec4 values)"
    return function(signature, aligned if is_aligned else one_by_one)


def join_in_teams(array: str, combine: str) -> str:
    """Statements that leave each team's total in its first member's place in a shared array."""
    return f"""
        barrier();
        for (int gap = team >> 1; gap > 0; gap >>= 1) {{
          if (member < gap) {array}[thread] = {combine}({array}[thread], {array}[thread + gap]);
          barrier();
        }}
    """


def can_cooperate(result_size: int) -> bool:
    """Whether a tuned kernel can write so many elements: it needs them in one buffer."""
    device = device_info()
    return device.max_shared_bytes > 0 and 4 * result_size <= (device.max_buffer_bytes or 0) - 4096
