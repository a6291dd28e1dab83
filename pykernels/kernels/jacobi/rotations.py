"""The rotations that bring small Hermitian matrices towards diagonal form.

Their size is a power of two. Step k pairs row i with row i ^ k, so a sweep is a step for each k.
"""

import numpy as np

from ...dtypes import COMPLEX64, FLOAT32, DType, Shape
from ...glsl.program import Program
from ...glsl.source import function, sections
from ...graph.node import Node
from ...primitives.binary import subtract
from ...primitives.concat import concatenate
from ...primitives.factorization import identity_like
from ...primitives.views import narrow
from ..build import device_info, launch, reinterpret, specialize
from ..factorization.steps import SCALARS
from ..partial_sums import steps_per_term
from ..tuned import THREADS, can_cooperate

_HELD = 4 * THREADS  # the elements of one workgroup's matrices

# With the cosine as 1 + shrink, a small rotation does not lengthen its rows.
_TURNED = "#define turned(x, y, shrink, sine) (x + (shrink * x + productOf(sine, y)))"
_ROTATION = """
    // For the row whose diagonal element is `own`. `upper` couples it to the other, from above.
    Scalar sineFor(float own, float other, Scalar upper, bool isFirst) {
      float gap = own - other, size = magnitude(upper);
      float across = abs(gap) + safeHypot(gap, 2.0 * size);
      float scale = 2.0 / across, tangent = size * scale;
      scale *= inversesqrt(1.0 + tangent * tangent);
      bool isLarger = gap == 0.0 ? isFirst : gap > 0.0;
      Scalar coupling = isFirst ? upper : conjugateOf(upper);
      Scalar sine = coupling * (isLarger ? scale : -scale);
      return size > max(NEGLIGIBLE * min(abs(own), abs(other)), 1e-30) ? sine : Scalar(0);
    }

    float shrinkFor(Scalar sine) {
      float square = realOf(productOf(sine, conjugateOf(sine)));
      return -square / (1.0 + safeSqrt(1.0 - square));
    }
"""


class OnScalars(Program):
    """Its arrays hold Scalars: real or complex numbers, in either precision."""

    def __init__(self, shape: Shape, dtype: DType, *code: str) -> None:
        self.output_shape = shape
        self.output_dtype = held = COMPLEX64 if dtype.kind == "c" else FLOAT32
        self.input_dtypes = dict.fromkeys(self.variable_names, held)
        self.steps_per_element = self.steps_per_element or 8 * steps_per_term(dtype)
        negligible = f"#define NEGLIGIBLE {float(np.finfo(dtype).eps) / 16:.2e}"
        self.user_code = sections(SCALARS[dtype.kind], negligible, *code)


class Angles(OnScalars):
    """For each matrix, a row of shrinks and a row of sines."""

    variable_names = ("X",)
    uniforms = {"k": "int", "bits": "int"}

    def __init__(self, shape: Shape, dtype: DType) -> None:
        main = """
            #define at(row, column) getXFlat(corner + (row << bits) + column)

            void main() {
              int index = getOutputIndex(), size = 1 << bits;
              int corner = index >> bits + 1 << 2 * bits + 1, i = index & size - 1, p = i ^ k;
              Scalar upper = at(min(i, p), max(i, p));
              Scalar sine = sineFor(realOf(at(i, i)), realOf(at(p, p)), upper, i < p);
              setOutput((index & size) == 0 ? shrinkFor(sine) * ONE : sine);
            }
        """
        super().__init__(shape, dtype, _ROTATION, main)


class Rotate(OnScalars):
    """One step. X is a matrix, which turns on both sides, above the product of its rotations."""

    variable_names = ("X", "Angles")
    uniforms = Angles.uniforms
    _one_lane = """
        #define Lanes Scalar
        #define at getXFlat
        #define anglesAt getAnglesFlat
    """
    _four_lanes = """
        #define Lanes vec4
        #define anglesAt(index) getAnglesTexel(index >> 2)

        // Lane j is element index ^ j.
        vec4 at(int index) {
          vec4 lanes = getXTexel(index >> 2);
          lanes = (index & 1) == 0 ? lanes : lanes.yxwz;
          return (index & 2) == 0 ? lanes : lanes.zwxy;
        }
    """
    _main = """
        void main() {
          int index = getOutputIndex(), size = 1 << bits, mirrored = index ^ k << bits;
          int first = index >> 2 * bits + 1 << bits + 1;
          int row = first + (index >> bits & size - 1), column = first + (index & size - 1);
          float shrink = realOf(getAnglesFlat(row));
          Scalar sine = getAnglesFlat(row + size);
          Lanes a = at(index), b = at(index ^ k), c = at(mirrored), d = at(mirrored ^ k);
          a = turned(a, c, shrink, sine);
          b = turned(b, d, shrink, sine);
          Lanes shrinks = anglesAt(column), sines = conjugateOf(anglesAt(column + size));
          Lanes both = turned(a, b, realOf(shrinks), sines);
          setOutput((index >> bits & size) == 0 ? both : a);
        }
    """

    def __init__(self, shape: Shape, dtype: DType) -> None:
        self.packed_inputs = self.packed_output = dtype is FLOAT32
        lanes = self._four_lanes if self.packed_output else self._one_lane
        super().__init__(shape, dtype, _TURNED, lanes, self._main)


class RotateInGroups(OnScalars):
    """All the steps, in shared memory. A thread turns the four elements that two pairs share."""

    variable_names = ("X",)
    uniforms = {"bits": "int", "sweeps": "int"}
    reads_per_element = 1
    packed_output = True
    _definitions = f"""
        const int THREADS = {THREADS};
        shared Scalar matrices[4 * THREADS], turns[4 * THREADS], sines[THREADS];
        shared float shrinks[THREADS];

        Scalar identityAt(int at) {{
          return ((at >> bits ^ at) & (1 << bits) - 1) == 0 ? ONE : Scalar(0);
        }}

        Scalar lessIdentity(int at) {{
          return turns[at] - identityAt(at);
        }}

        // The first of pair number n, in a step whose highest bit is `top`.
        int firstOf(int n, int top) {{
          return n + (n & -top);
        }}

        void findAngles(int row, int k) {{
          int last = (1 << bits) - 1, other = row ^ k;
          float own = realOf(matrices[row << bits | row & last]);
          Scalar upper = matrices[min(row, other) << bits | max(row, other) & last];
          Scalar diagonal = matrices[other << bits | other & last];
          Scalar sine = sineFor(own, realOf(diagonal), upper, row < other);
          sines[row] = sine;
          shrinks[row] = shrinkFor(sine);
        }}

        void turnPair(inout Scalar x, inout Scalar y, float shrink, Scalar sine) {{
          Scalar first = turned(x, y, shrink, sine);
          y = turned(y, x, shrink, -conjugateOf(sine));
          x = first;
        }}

        void rotate(int thread, int k) {{
          int top = 1 << findMSB(k), size = 1 << bits;
          int row = firstOf(thread >> bits - 1, top), column = firstOf(thread & size / 2 - 1, top);
          int own = row << bits | column, mirrored = own ^ k << bits;
          float shrink = shrinks[row];
          Scalar sine = sines[row];
          Scalar a = turns[own], b = turns[own ^ k], c = turns[mirrored], d = turns[mirrored ^ k];
          turnPair(a, c, shrink, sine);
          turnPair(b, d, shrink, sine);
          turns[own] = a, turns[own ^ k] = b, turns[mirrored] = c, turns[mirrored ^ k] = d;

          a = matrices[own], b = matrices[own ^ k];
          c = matrices[mirrored], d = matrices[mirrored ^ k];
          turnPair(a, c, shrink, sine);
          turnPair(b, d, shrink, sine);
          shrink = shrinks[row & -size | column];
          sine = conjugateOf(sines[row & -size | column]);
          turnPair(a, b, shrink, sine);
          turnPair(c, d, shrink, sine);
          matrices[own] = a, matrices[own ^ k] = b;
          matrices[mirrored] = c, matrices[mirrored ^ k] = d;
        }}
    """
    _steps = """
        int thread = int(gl_LocalInvocationID.x), first = getGroupIndex() * 4 * THREADS;
        for (int at = thread; at < 4 * THREADS; at += THREADS) {
          matrices[at] = getXFlat(min(first + at, XSize - 1));
          turns[at] = identityAt(at);
        }
        barrier();
        for (int sweep = 0; sweep < sweeps; sweep++) {
          for (int k = (1 << bits) - 1; k > 0; k--) {
            if (thread < 4 * THREADS >> bits) findAngles(thread, k);
            barrier();
            rotate(thread, k);
            barrier();
          }
        }
    """

    def __init__(self, shape: Shape, dtype: DType, steps: int) -> None:
        count, size, _ = shape
        parts = 2 if dtype.kind == "c" else 1  # it writes them as real numbers
        self._workgroups = -(-count * size * size // _HELD), THREADS
        self.steps_per_element = 4 * steps * steps_per_term(dtype)
        lanes = range(4 // parts)
        write = function(
            f"for (int at = {len(lanes)} * thread; at < 4 * THREADS; at += {len(lanes)} * THREADS)",
            f"setOutput(vec4({', '.join(f'lessIdentity(at + {lane})' for lane in lanes)}));",
            f"if (first + at < XSize) writeTexel((first + at) / {len(lanes)});",
        )
        code = _TURNED, _ROTATION, self._definitions, function("void main()", self._steps, write)
        super().__init__((count, size, parts * size), dtype, *code)
        self.output_dtype = FLOAT32


def rotations(matrices: Node, sweeps: int) -> Node:
    """J - I, where J @ matrix @ J* is nearer to diagonal, for a stack of Hermitian matrices."""
    (count, size, _), dtype = matrices.shape, matrices.dtype
    bits = size.bit_length() - 1
    shared_bytes = 2 * (_HELD + THREADS) * dtype.itemsize
    words = matrices.size * dtype.itemsize // 4
    if can_cooperate(words) and shared_bytes <= device_info().max_shared_bytes:
        program = specialize(RotateInGroups, matrices.shape, dtype, sweeps * size)
        turns = launch(program, [matrices], {"bits": bits, "sweeps": sweeps})
        return reinterpret(turns, shape=matrices.shape, dtype=dtype)
    identity = identity_like(matrices)
    x = concatenate(matrices, identity, axis=1)
    find, rotate = specialize(Angles, (count, 2, size), dtype), specialize(Rotate, x.shape, dtype)
    for k in [*range(size - 1, 0, -1)] * sweeps:
        step = {"k": k, "bits": bits}
        x = launch(rotate, [x, launch(find, [x], step)], step)
    return subtract(narrow(x, 1, size, size), identity)
