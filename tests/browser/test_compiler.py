"""Translated shaders give the results that WebGL2 gives for their GLSL."""

import numpy as np
import pytest
from compiler_generator import random_program
from compiler_programs import PROGRAMS, UNDEFINED
from compiler_support import COMPUTE_HEADER, assert_agree, on_webgl, on_webgpu, run_compute

from pykernels import ShaderCompileError
from pykernels.compiler import errors
from pykernels.compiler.glsl import print_glsl
from pykernels.compiler.parser import _definitions, parse
from pykernels.compiler.wgsl import to_wgsl


def check(code):
    expected = on_webgl(code)
    assert_agree(on_webgpu(code), expected, code)
    assert_agree(on_webgl(code, is_reprinted=True), expected, code)


@pytest.mark.parametrize("name", PROGRAMS)
def test_tricky_programs(name):
    check(PROGRAMS[name])


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 100))]
)
def test_random_programs(seed):
    check(random_program(seed))


def test_undefined_results_still_compile():
    statements = "".join(f"put({expression});\n" for expression in UNDEFINED.split(";"))
    on_webgpu(f"void test(int n) {{ {statements} }}")


def test_what_webgl_refuses_or_reorders():
    code = f"""
        struct S {{ int a[2]; }};
        int g;
        void add(int by) {{ g += by; }}
        int reset() {{ g = 0; return 0; }}
        void test(int n) {{
          n > 3 ? add(1) : add(2); (add(1), add(-1));
          put(g + (n > 2 ? reset() : 0));
          put((n > 3 ? S(int[](1, 2)) : S(int[](3, 4))).a[1]);
          put({" + ".join(["n"] * 480)});
          {" else ".join(f"if (n * 20 == {k}) g = {k};" for k in range(150))}
          put(g);
        }}
    """
    for n, (numbers, _) in enumerate(on_webgpu(code)):
        assert list(numbers) == [1 + (n <= 3), 2 + 2 * (n <= 3), n * 480, n * 20]


def test_a_do_while_whose_condition_branches():
    code = """
        int same(int a) { return a; }
        void test(int n) {
          int a = 0, i = 0, list[2] = int[](0, 9);
          do {
            a += list[1];
            if (same(--list[same(a) & 0]) == -5) break;
          } while (++i < 7 && (n > 5 ? true : same(n) > i));
          put(a);
        }
    """
    assert [numbers[0] for numbers, _ in on_webgpu(code)] == [9, 9, 18, 27, 36, 45, 45, 45]


def test_nesting_at_the_limits_is_valid_wgsl():
    blocks = errors.MAX_BLOCK_NESTING
    brackets = errors.MAX_EXPRESSION_NESTING - blocks - 4
    code = f"""void test(int n) {{
        {"if (n >= 0) " * blocks} put({"abs(" * brackets} n {")" * brackets});
    }}"""
    assert [numbers[0] for numbers, _ in on_webgpu(code)] == list(range(8))


@pytest.mark.parametrize("nest", ["(n - {})", "f({})", "(n > 3 ? {} : f(n))", "{} + n"])
def test_the_deepest_trees_fit_the_stack(nest):
    expression = "n"
    with pytest.raises(ShaderCompileError, match="too complex"):
        for size in range(errors.MAX_CHAIN + 20):
            expression = nest.format(expression)
            if size % 12 == 0:
                code = f"int f(int n) {{ return n; }} void main() {{ int n; n = {expression}; }}"
                print_glsl(parse(code))
                to_wgsl(code)
                _definitions.clear()  # freeing a tree takes stack too


def test_every_kind_of_uniform_is_read_from_its_offsets():
    scalars = {"": np.float32, "i": np.int32, "u": np.uint32, "b": np.uint32}
    types = [("float", "", []), ("int", "i", []), ("uint", "u", []), ("bool", "b", [])]
    types += [(f"{prefix}vec{n}", prefix, [n]) for n in (3, 2, 4) for prefix in scalars]
    types += [(f"mat{n}", "", [n, n]) for n in (2, 3, 4)]
    declarations, reads, values, expected = ["uniform int zero;"], [], {}, []
    for type, prefix, shape in types:
        for length in ([], [1 if type == "int" else 2]):
            name, size = f"u{len(values)}", int(np.prod(length + shape))
            numbers = (len(expected) + np.arange(size)) % (2 if prefix == "b" else 1000)
            values[name] = numbers.astype(scalars[prefix])
            declarations.append(f"uniform {type} {name}{length or ''};")
            axes = dict(zip("abc", length + shape, strict=False))
            loops = "".join(f"for (int {i} = zero; {i} < {n}; {i}++) " for i, n in axes.items())
            place = "".join(f"[{i}]" for i in axes)
            write = f"results[k++].xy = uvec2({name}{place}, copy{place});"
            reads.append(f"{{ {type} copy{length or ''} = {name}; {loops}{write} }}")
            expected += list(numbers)
    main = f"void main() {{ int k = 0; {' '.join(reads)} }}"
    results = run_compute(COMPUTE_HEADER + "\n".join(declarations) + main, len(expected), 1, values)
    assert results[:, 0].tolist() == results[:, 1].tolist() == expected


def test_barriers_under_uniform_control_flow():
    code = """
        const int WIDTH = 8;
        layout(local_size_x = WIDTH, local_size_y = WIDTH / 2) in;
        uniform int rounds;
        uniform bool isOn[2];
        shared uint tile[gl_WorkGroupSize.x * gl_WorkGroupSize.y];
        int halve(inout int x) { x /= 2; return x; }
        int group() { return int(gl_WorkGroupID.x); }
        uint total(uint own, int stride) {
          uint lane = gl_LocalInvocationIndex;
          tile[lane] = own;
          while (halve(stride) > 0) {
            barrier();
            if (lane < uint(stride)) tile[lane] += tile[lane + uint(stride)];
          }
          barrier();
          uint sum = tile[0];
          barrier();
          return sum;
        }
        void main() {
          if (group() >= int(gl_NumWorkGroups.x) - 1) return;
          uint sum = 0u;
          for (int turn = 0; turn < rounds + group(); turn++) {
            if (isOn[turn & 1]) sum += total(gl_LocalInvocationID.y, tile.length());
          }
          uint bytes = packUnorm4x8(unpackUnorm4x8(0x01020304u).wzyx);
          int mixed = mix(results.length(), findMSB(sum), sum > 50u);
          if (gl_LocalInvocationIndex == 0u) {
            results[group()] = uvec4(sum, bytes, mixed, fma(float(sum), 2.0, 1.0));
          }
        }
    """
    uniforms = {"rounds": np.int32([2]), "isOn": np.uint32([1, 0])}
    results = run_compute(COMPUTE_HEADER + code, 3, 3, uniforms)
    assert results.tolist() == [[48, 0x04030201, 3, 97], [96, 0x04030201, 6, 193], [0, 0, 0, 0]]
