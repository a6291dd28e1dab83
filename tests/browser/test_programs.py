import functools

import numpy as np
import pytest
from support import SPECIAL_FLOATS, assert_identical, assert_matches, counting, sample

import pykernels as pk


def program(shape, code, names=("A",), **attributes):
    attributes |= {"output_shape": shape, "user_code": code, "variable_names": names}
    return type("Custom", (pk.Program,), attributes)()


@pytest.mark.usefixtures("each_flag_setting")
@pytest.mark.parametrize("rank", range(9))
def test_coordinates_at_every_rank(rank):
    data = sample((3, 2, 5, 1, 2, 3, 2, 2)[:rank])
    kind = f"ivec{rank}" if rank > 1 else "int"
    mirrored = ", ".join(f"c.{f}" for f in "xyzwuvst"[:rank][::-1]) if rank > 1 else "c" * rank
    code = f"void main() {{ {kind} c = getOutputCoords(); setOutput(getA({mirrored})); }}"
    assert_identical(pk.run_program(program(data.T.shape, code), [data]), data.T)


@pytest.mark.parametrize("packed", [False, True])
def test_snippet_programs(packed):
    unary = pk.UnaryOpPackedProgram if packed else pk.UnaryOpProgram
    binary = pk.BinaryOpPackedProgram if packed else pk.BinaryOpProgram
    a, b = sample((3, 1, 5)), sample((7, 1), np.uint8)
    assert_matches(pk.run_program(unary(a.shape, "return x * x;"), [a]), a * a)
    difference = binary("return (a - b) * (a - b);", a.shape, b.shape)
    assert_matches(pk.run_program(difference, [a, b]), (a - b) ** 2)


def test_a_snippet_may_use_nan_and_return_early():
    snippet = "if (isnan(x)) return 7.0;\nif (x < 0.0) return NAN;\nreturn x;"
    x = SPECIAL_FLOATS
    expected = np.where(np.isnan(x), 7, np.where(x < 0, np.nan, x))
    assert_identical(pk.run_program(pk.UnaryOpProgram(x.shape, snippet), [x]), expected)


def test_typed_uniforms_are_taken_at_the_call_and_compile_nothing():
    types = {"gain": "float", "n": "int", "big": "uint", "on": "bool", "v": "vec2"}
    types |= {"taps": "float[3]", "m": "mat2"}
    code = """void main() {
        float sum = gain * getAAtOutCoords() + float(n) + float(big >> 31) + float(on);
        setOutput(sum + taps[2] + (m * v).x);
    }"""
    kernel = program((2,), code, uniforms=types)
    values = {"gain": 2, "n": -3, "big": 2**31, "on": True, "v": (1, 10), "taps": [0, 0, 0.5]}
    values["m"] = [[1, 2], [3, 4]]
    first = pk.run_program(kernel, [[1, 2]], values)
    with counting() as change:
        values["gain"] = 4
        assert pk.run_program(kernel, [[1, 2]], values).tolist() == [24.5, 28.5]
        assert first.tolist() == [22.5, 24.5]
    assert change.compilations == 0


def test_declared_integer_inputs_stay_exact():
    data = sample(11, np.int32)
    code = "void main() { setOutput(getAAtOutCoords() + 1); }"
    kernel = program((11,), code, input_dtypes={"A": pk.int32}, output_dtype=pk.int32)
    assert_identical(pk.run_program(kernel, [data]), data + 1)


def test_a_packed_getter_reads_four_elements_from_any_coordinates():
    data = sample((6, 9))
    code = "void main() { setOutput(getA(getOutputCoords().x, 2)); }"
    kernel = program((6, 4), code, packed_inputs=True, packed_output=True)
    assert_identical(pk.run_program(kernel, [data]), data[:, 2:6])


@pytest.mark.usefixtures("each_flag_setting")
def test_several_outputs_come_from_one_draw():
    data = sample(20_001)
    code = "void main() { float a = getAAtOutCoords(); setWhole(int(a)); setSign(a < 0.0); }"
    kernel = program(data.shape, code, output_dtype={"Whole": pk.int32, "Sign": bool})
    with counting() as change:
        whole, sign = pk.run_program(kernel, [data])
        assert_identical(sign, data < 0)
        assert_identical(whole, data.astype(np.int32))
    assert change.draws == 1


def test_tiles_are_drawn_together_and_take_fused_work():
    code = """void main() {
        for (int tile = 0; tile < 2; tile++) {
          setOutput(tile, getATexel((getOutputIndex() + tile * outSize / 2) / 4));
        }
    }"""
    data = sample((2, 300, 4))
    kernel = program(data.shape, code, packed_inputs=True, packed_output=True, _tiles=2)
    result = pk.run_program(kernel, [data]) - data[:, :1]
    assert len(pk.explain(result).draws) == 1
    assert_identical(result, data - data[:, :1])
    assert_identical(result[::-1], (data - data[:, :1])[::-1])


def test_debug_mode_turns_a_read_past_the_end_into_nan(capsys):
    kernel = program((3,), "void main() { setOutput(getA(getOutputCoords() + 1)); }")
    with pk.flags.override(DEBUG=True):
        assert_identical(pk.run_program(kernel, [[1, 2, 3]]), [2, 3, np.nan])
    assert "Custom (3,)" in capsys.readouterr().err


def test_bad_glsl_fails_at_the_call_with_its_line_marked():
    kernel = program((3,), "void main() {\n  setOutput(oops);\n}")
    for _ in range(2):
        with pytest.raises(pk.ShaderCompileError, match=r">> +2 \|   setOutput\(oops\);"):
            pk.run_program(kernel, [[1, 2, 3]])


class Misspelt(pk.Program):
    output_shape = (3,)
    user_code = """
        void main() {
          int column = imod(getOutputCoords(), 2);
          setOutput(float(colunm));
        }
    """


def test_a_compile_error_names_the_line_of_the_python_file():
    line = Misspelt.__firstlineno__ + 5
    with pytest.raises(pk.ShaderCompileError, match=rf"test_programs.py., line {line}: 'colunm'"):
        pk.run_program(Misspelt())


def test_glsl_written_for_tensorflow_js_runs_unchanged():
    code = """
        void main() {
          ivec2 coords = getOutputCoords();
          int nearest = round(getX(coords[0], coords[1]));
          int step = idiv(nearest, 2, sign(float(nearest))) + imod(coords.y, 3);
          float noise = random(0.25);
          setOutput(noise >= 0.0 && noise < 1.0 ? float(step) + getBias() : NAN);
        }
    """
    x = np.float32([[-3.4, -2.5, 0.5, 2.5, 7], [1, 2, 3, 4, -5]])
    expected = np.floor(x + 0.5) // 2 + np.arange(5) % 3 + 10
    assert_identical(pk.run_program(program(x.shape, code, ("x", "bias")), [x, 10]), expected)


def test_a_program_may_define_what_the_compiler_would_supply():
    code = """
        float safeDivide(float a, float b) { return b == 0.0 ? 0.0 : a / b; }
        int splitOff(int n) { return n + 1; }
        int imod(int a, int b) { return 100; }
        void main() {
          int extra = imod(1, 1) + splitOff(getOutputCoords().y);
          setOutput(safeDivide(8.0, round(getAAtOutCoords())) + float(extra));
        }
    """
    result = pk.run_program(program((1, 2), code), [[[0.4, 1.5]]]) / 2
    assert result.tolist() == [[50.5, 53]]


@pytest.mark.parametrize("packed", [pytest.param(False, marks=pytest.mark.slow), True])
def test_more_inputs_than_samplers(packed):
    names = [f"X{k}" for k in range(pk.device_info().max_samplers + 3)]
    data = [sample((3, 5), np.uint8 if k % 5 else np.float32, k) for k in range(len(names))]
    terms = " + ".join(f"get{name}AtOutCoords() * {k}.0" for k, name in enumerate(names))
    code = f"void main() {{ setOutput({terms}); }}"
    kernel = program((3, 5), code, names, packed_inputs=packed, packed_output=packed)
    expected = sum(x * np.float32(k) for k, x in enumerate(data))
    assert_matches(pk.run_program(kernel, [pk.asarray(x)[::-1] for x in data]), expected[::-1])


def test_more_outputs_than_render_targets():
    count = pk.device_info().max_render_targets + 1
    writes = "".join(f"setY{k}(getOutputCoords() + {k});" for k in range(count))
    outputs = {f"Y{k}": int for k in range(count)}
    results = pk.run_program(program((2,), f"void main() {{ {writes} }}", (), output_dtype=outputs))
    assert [y.tolist() for y in results] == [[k, k + 1] for k in range(count)]


@pytest.mark.parametrize(
    ("attributes", "inputs", "uniforms", "error", "message"),
    [
        ({}, [], None, TypeError, r"takes the inputs \['A'\]"),
        ({}, [[1, 2]], None, ValueError, "does not broadcast"),
        ({}, [[1j]], None, TypeError, "complex64"),
        ({}, [[1]], {"gain": 1}, TypeError, "takes the uniforms"),
        ({"uniforms": {"n": "int"}}, [[1]], {"n": 0.5}, TypeError, "cannot hold 0.5"),
        ({"uniforms": {"n": "dvec3"}}, [[1]], {"n": 0.5}, TypeError, "not a uniform type"),
        ({"names": "AB"}, [[1]], None, TypeError, "must be a tuple"),
    ],
)
def test_misused_programs(attributes, inputs, uniforms, error, message):
    kernel = program((3,), "void main() { setOutput(getAAtOutCoords()); }", **attributes)
    with pytest.raises(error, match=message):
        pk.run_program(kernel, inputs, uniforms)


def test_a_registered_kernel_answers_to_its_name(monkeypatch):
    from pykernels.compat import registry

    monkeypatch.setattr(registry, "_kernels", dict(registry._kernels))

    def scale(inputs, backend, attrs):
        snippet = f"return x * float({attrs['gain']});"
        return backend.run_program(pk.UnaryOpProgram(inputs["x"].shape, snippet), [inputs["x"]])

    pk.register_kernel("Scale", "webgl", scale)
    assert "Scale" in pk.kernel_names()
    assert pk.run_kernel("Scale", {"x": [1, 2]}, {"gain": 3}).tolist() == [3, 6]
    with pytest.raises(ValueError, match="replace=True"):
        pk.register_kernel("Scale", "webgl", scale)


def test_a_replacement_with_a_gradient_answers_until_the_original_is_put_back():
    leaky = pk.custom_vjp(pk.elementwise_kernel("x > 0.0 ? x : 0.5 * x", "x"))
    leaky.defvjp(lambda x: (leaky(x), x), lambda x, dy: (pk.where(x > 0, dy, 0.5 * dy),))

    def relu(x):
        return pk.run_kernel("Relu", {"x": x})

    x = pk.asarray([-2.0, 3.0])
    original = pk.register_kernel("Relu", "webgl", lambda xs, *_: leaky(xs["x"]), replace=True)
    try:
        assert relu(x).tolist() == [-1, 3]
        assert pk.grad(lambda x: relu(x).sum())(x).tolist() == [0.5, 1]
    finally:
        pk.register_kernel("Relu", "webgl", original, replace=True)
    assert relu(x).tolist() == [0, 3]


def twice_or_less(x, k):
    return (x * 2 + k) % 97 if (x + k) % 3 == 0 else (x + 96 - k) % 97


BRANCHES = {
    "if": "if (test(x, K)) x = twice(x, K); else x = less(x, K);",
    "else if": "if (x < 0) x++; else if (test(x, K)) x = twice(x, K); else x = less(x, K);",
    "switch": "switch ((x + K) % 3) { case 0: x = twice(x, K); break; default: x = less(x, K); }",
    "choice": "x = test(x, K) ? twice(x, K) : less(x, K);",
    "declaration": "int yK = test(x, K) ? twice(x, K) : less(x, K); x = yK;",
    "hiding": "{ int y = x; { int y = test(y, K) ? twice(y, K) : less(y, K); x = y; } }",
    "one expression": "x = test(x, K) ? twice(x, K) : less(x, K),",
    "short circuit": "bool bK = x >= 0 && test(x, K); x = ivec2(less(x, K), twice(x, K))[int(bK)];",
    "returns": "x = either(x, K);",
}


@pytest.mark.parametrize("branch", BRANCHES)
def test_a_loop_with_many_branches_compiles(branch):
    """Unaided, SwiftShader's compiler would follow 2 ** 40 paths."""
    code = f"""
        bool test(int x, int k) {{ return (x + k) % 3 == 0; }}
        int twice(int x, int k) {{ return (x * 2 + k) % 97; }}
        int less(int x, int k) {{ return (x + 96 - k) % 97; }}
        int either(int x, int k) {{ if (test(x, k)) return twice(x, k); return less(x, k); }}
        void main() {{
          int x = getOutputIndex();
          for (int i = 0; i < outSize; i++) {{
            {" ".join(BRANCHES[branch].replace("K", str(k)) for k in range(40))} x++;
          }}
          setOutput(x);
        }}
    """
    expected = list(range(5))
    for _ in range(5):
        expected = [functools.reduce(twice_or_less, range(40), x) + 1 for x in expected]
    assert pk.run_program(program((5,), code, (), output_dtype=pk.int32)).tolist() == expected


@pytest.mark.webgpu
def test_barriers_among_many_branches():
    step = """
        if ((x + K) % 3 == 0) x = (x * 2 + K) % 97; else x = (x + 96 - K) % 97;
        if (outSize > K) x = swapped(x); else x = swapped(x + 97) - 97;
    """
    code = f"""
        shared int held[2];
        int swapped(int x) {{
          if (outSize < 0) return 0;
          held[gl_LocalInvocationIndex] = x;
          barrier();
          x = held[1u - gl_LocalInvocationIndex];
          barrier();
          return x;
        }}
        void main() {{
          int own = int(gl_LocalInvocationIndex), x = own;
          for (int i = 7; i < outSize; i++) {{
            {" ".join(step.replace("K", str(k)) for k in range(15))}
          }}
          setOutput(ivec4(x));
          writeTexel(own);
        }}
    """
    kernel = program((8,), code, (), output_dtype=pk.int32, packed_output=True, _workgroups=(1, 2))
    expected = [functools.reduce(twice_or_less, range(15), x) for x in (1, 0)]
    assert pk.run_program(kernel).tolist()[::4] == expected


def test_an_error_among_many_branches_names_its_line():
    branches = "if (x > 1.0) x = sqrt(x); else x = exp(x);\n" * 20
    code = f"void main() {{\nfloat x = 0.0;\n{branches}setOutput(x + 1);\n}}"
    with pytest.raises(pk.ShaderCompileError, match=r">> +23 \| setOutput\(x \+ 1\);"):
        pk.run_program(program((3,), code, ()))


@pytest.mark.webgl
def test_what_only_the_driver_refuses_names_its_line_after_a_remedy():
    code = """
        struct S { int a; };
        void main() {
          int n = getOutputIndex(); do { n++; } while (n < 3);
          setOutput(float((n > 3 ? S(n) : S(2)).a));
        }
    """
    with pytest.raises(pk.ShaderCompileError, match=r">> +4 \|   setOutput"):
        pk.run_program(program((3,), code, ()))


def test_damaged_source_is_refused_or_runs():
    code = """
        # define HALF( x ) ( x * 0.5 )
        struct S { float v ; } ; /* note */ void main ( ) {
        S s = S ( getAAtOutCoords ( ) ) ; if ( s . v > 1.0 ) s . v = HALF ( round ( s . v ) ) ;
        setOutput ( s . v ) ; }
    """
    random, refused = np.random.default_rng(0), 0
    for _ in range(30):
        damaged = [word for word in code.split(" ") if word]
        damaged[random.integers(len(damaged))] = random.choice([*'{}();#"\\é', "/*", "struct", ""])
        try:
            pk.run_program(program((3,), " ".join([*damaged, "// main"])), [[1, 2, 3]])
        except pk.ShaderCompileError:
            refused += 1
        except ValueError as error:
            assert "must define `void main()`" in str(error)
    assert refused > 15


def test_comments_and_fields_declare_nothing():
    code = """
        struct Pair { float safeDivide; };  // int imod and float round are TensorFlow.js's
        void main() {
          Pair pair = Pair(round(2.5));
          setOutput(safeDivide(pair.safeDivide, float(imod(5, 3))));
        }
    """
    assert pk.run_program(program((), code, ())).item() == 1.5
    assert pk.elementwise_kernel("x + 1.0  // to return, for (each)", "x")([1.0]).tolist() == [2]
