"""What the compiler accepts, refuses and prints. tests/browser runs the printed code."""

import contextlib
import random
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from pykernels.backends.webgl.remedies import remedied
from pykernels.compiler import lexer
from pykernels.compiler.glsl import print_glsl
from pykernels.compiler.parser import parse
from pykernels.compiler.preprocessor import preprocess
from pykernels.compiler.wgsl import to_wgsl
from pykernels.custom.lines import line_map
from pykernels.errors import ShaderCompileError

_TABLE = runpy.run_path(Path(__file__).parents[1] / "browser" / "compiler_programs.py")
_PUTS = "".join(
    f"void put({type} x) {{}}\n"
    for type in (
        *("float", "int", "uint", "bool"),
        *(f"{prefix}vec{n}" for n in "234" for prefix in ("", "i", "u", "b")),
        *(f"mat{columns}x{rows}" for columns in "234" for rows in "234"),
    )
)
PROGRAMS = {
    name: f"{_PUTS}{code}\nvoid main() {{ test(1); }}" for name, code in _TABLE["PROGRAMS"].items()
}


def log_of(text):
    with pytest.raises(ShaderCompileError) as caught:
        to_wgsl(text)
    return caught.value.log


def test_an_error_marks_its_line_in_the_text_as_given():
    text = (
        "#define A \\\n 1\n/* two\nlines */\n#line 90\nvoid main() {\n  int x = A +\n  colunm;\n}"
    )
    with pytest.raises(ShaderCompileError, match=r">>   8 \|   colunm;") as caught:
        parse(text)
    assert caught.value.log == "ERROR: 0:8: 'colunm' : undeclared identifier"
    assert caught.value.source == text


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("float x = 1;", "'=' : cannot convert from 'int' to 'float'"),
        ("f + 1;", "'+' : wrong operand types"),
        ("f % 2.0;", "'%' : wrong operand types"),
        ("v < v;", "'<' : wrong operand types"),
        ("1 << ivec2(1);", "'<<' : wrong operand types"),
        ("mat3(1) * v;", "'*' : wrong operand types"),
        ("f *= v;", "'*=' : cannot convert from 'vec2' to 'float'"),
        ("!f;", "'!' : wrong operand type"),
        ("true ? 1 : 1.0;", "'?' : mismatching"),
        ("if (1) {}", "'if' : boolean expression expected"),
        ("max(f);", "'max' : no matching overloaded function"),
        ("sin(1);", "'sin' : no matching overloaded function"),
        ("give(1.0);", "'give' : l-value required"),
        ("u = 1.0;", "can't modify the uniform"),
        ("K++;", "can't modify the const"),
        ("data[0] = 1u;", "can't modify the readonly buffer"),
        ("v.xx = v;", "duplicate components"),
        ("v.z;", "'z' : vector field selection out of range"),
        ("v.xg;", "'xg' : illegal vector field selection"),
        ("v[2];", "out of range"),
        ("v[f];", "integer expression required"),
        ("vec3(v);", "not enough data"),
        ("vec2(v, f);", "too many arguments"),
        ("int a[2] = int[](1, 2, 3);", "cannot convert from 'int[3]' to 'int[2]'"),
        ("int a[int(f)];", "constant integer expression"),
        ("int a[2][2];", "cannot declare an array"),
        ("const float c = f;", "must be constant"),
        ("float f;", "'f' : redefinition"),
        ("flaot x;", "'flaot' : syntax error, expected a type"),
        ("float half;", "reserved word"),
        ("int a__b;", "reserved"),
        ("break;", "only in a loop or a switch"),
        ("return 1;", "void function cannot return"),
        ("switch (1) { case 1: case 1: break; }", "duplicate label"),
        ("4294967296;", "integer overflow"),
        ("09;", "invalid number"),
        ("f = 1.0 f = 2.0;", "expected ';'"),
        ("f @ f;", "'@' : syntax error"),
        ("main();", "'main' : recursive function call"),
        ("promised();", "'promised' : function has no body"),
        ("#error no good", "'#error' : no good"),
        ("#include x", "invalid directive"),
        ("#endif", "without a matching #if"),
        ("#if MISSING", "'MISSING' : unexpected token"),
        ("ONE(1, 2);", "macro takes 1 arguments, not 2"),
        ("#define ONE 2", "macro redefined"),
        ("gl_FragCoord;", "only in fragment shaders"),
        ("dFdx(f);", "only in fragment shaders"),
        ("discard;", "only in fragment shaders"),
    ],
)
def test_mistakes(statement, complaint):
    log = log_of(f"""#define ONE(x) x
        layout(std430, binding = 1) readonly buffer Data {{ uint data[]; }};
        uniform float u; const int K = 1; void give(out float x) {{}} void promised();
        void main() {{ float f; vec2 v;
          {statement}
        }}""")
    assert log.startswith("ERROR: 0:5: ")
    assert complaint in log


@pytest.mark.parametrize(
    ("definitions", "complaint"),
    [
        ("int f() {}", "does not return a value"),
        ("void f() {} void f() {}", "already has a body"),
        ("int f(); float f();", "the same result"),
        ("float sin(float x) { return x; }", "cannot be redefined"),
        ("void a(); void b() { a(); } void a() { b(); }", "recursive"),
        ("uniform float u; float g = u;", "must be constant"),
        ("uniform float u; uniform float u;", "redefinition"),
        ("uniform sampler2D picture;", "only in fragment shaders"),
        ("struct S { int a; }; uniform S s;", "a uniform must be"),
    ],
)
def test_mistakes_outside_functions(definitions, complaint):
    for _ in range(2):  # the second time, what was right is cached
        assert complaint in log_of(definitions + "\nvoid main() {}")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("(" * 9999 + "1" + ")" * 9999 + ";", "too complex"),
        ("- " * 9999 + "1;", "too complex"),
        ("1" + " + 1" * 9999 + ";", "too complex"),
        ("vec2(1)" + ".xy" * 9999 + ";", "too complex"),
        ("true ? 1 : " * 9999 + "1;", "too complex"),
        ("int a[" + "int[" * 9999, "too complex"),
        ("{" * 9999, "nested more than"),
        ("if (true) " * 9999 + ";", "nested more than"),
        ("for (;;) " * 9999 + ";", "nested more than"),
        ("\n#if " + "(" * 9999, "nested more than"),
        ("\n#define F(x) x\n" + "F(" * 999 + ")" * 999, "nested more than"),
        ("\n#define F(x) x x x x\n" + "F(" * 30 + "1" + ")" * 30, "macros expand to more"),
        (
            "".join(f"\n#define M{n} M{n + 1} M{n + 1}" for n in range(50)) + "\nM0",
            "expand to more",
        ),
        ("struct S { int a; };" + "{ struct S { S a; };" * 20, "a struct may at most"),
        ("float a[1000000000];", "at most"),
    ],
    ids=lambda value: value[:12],
)
def test_limits(text, complaint):
    assert complaint in log_of(f"void main() {{ {text}\n}}")


def test_a_long_chain_of_calls_needs_no_recursion():
    functions = "".join(f"void f{n + 1}() {{ f{n}(); }}\n" for n in range(3000))
    assert "fn f0()" in to_wgsl(f"void f0() {{}}\n{functions}void main() {{ f3000(); }}").text


@pytest.mark.parametrize("name", PROGRAMS)
def test_printed_glsl_means_the_same(name):
    printed = print_glsl(parse(PROGRAMS[name]))
    assert print_glsl(parse(printed)) == printed
    # Dropping an overload renumbers the others.
    first, second = (
        re.sub(r"__v\d+", "", to_wgsl(text).text) for text in (PROGRAMS[name], printed)
    )
    assert first == second


@pytest.mark.parametrize("name", PROGRAMS)
def test_damaged_source_is_translated_or_refused(name, rounds=100):
    chooser = random.Random(name)
    code = PROGRAMS[name].removeprefix(_PUTS)
    lines = (line.tokens for _, line in lexer.read_lines(code))
    tokens = [token for line in lines for token in (*line, "\n")]
    spare = [*tokens, *'#\\"é\0{}[]()', "/*", "//", "void", "struct", "layout", "uniform", "1e"]
    for _ in range(rounds):
        damaged = tokens.copy()
        at = chooser.randrange(len(damaged))
        removed = chooser.choice([0, 1, 1, 1, 3, len(damaged)])
        damaged[at : at + removed] = chooser.choices(spare, k=chooser.choice([0, 1, 1, 2]))
        with contextlib.suppress(ShaderCompileError):
            text = _PUTS + " ".join(damaged).replace(" (", "(")
            to_wgsl(text)
            parse(print_glsl(parse(text)))


def test_a_cached_definition_follows_what_its_names_mean():
    user = "\nvoid main() { float x = float(K) + f(1.0); }"
    first = to_wgsl("const int K = 1; float f(float x) { return x; }" + user).text
    second = to_wgsl(
        "uniform uint K; float f(float x) { return float(gl_WorkGroupID.x); }" + user
    ).text
    assert "let x = 1.0 + f(1.0);" in first
    assert "let x = f32(uniforms__all.K) + f(1.0, gl_WorkGroupID);" in second


def test_fragment_shaders_are_typed_and_printed():
    text = """#version 300 es
precision highp usampler2DArray;
uniform highp usampler2DArray layers;
uniform sampler2D picture;
layout(location = 1) out uvec4 target;

void main() {
  vec4 colour = texture(picture, gl_FragCoord.xy / vec2(textureSize(picture, 0)));
  if (dFdx(colour.x) > 0.0) {
    discard;
  }
  target = texelFetch(layers, ivec3(colour), 0);
}
"""
    assert print_glsl(parse(text)) == text


@pytest.mark.parametrize("translate", [lambda t: to_wgsl(t).text, lambda t: print_glsl(parse(t))])
def test_comments_and_the_line_map_survive(translate):
    printed = translate("""
        int unused() { return 0; }
        // def twice in a.py
        int twice(int x) {  // line 3
          // A reason.
          for (int i = 0; i < 2; i++) {  // line 4
            if (x > 9) break;  // line 5
            x += x;  // line 6
          }
          return x;  // line 7
        }
        void main() { twice(1); }
    """)
    lines = printed.split("\n")
    places = {lines[number - 1].split()[0]: place for number, place in line_map(printed).items()}
    for word, line in {"for": 4, "if": 5, "break;": 5, "x": 6, "return": 7}.items():
        assert places[word] == ("a.py", line)
    assert "  // A reason." in lines
    assert "unused" not in printed


def test_wgsl_is_plain_where_it_can_be():
    text = to_wgsl("""
        layout(std430, binding = 1) buffer Data { float data[]; };
        void add(inout float total, float x) { total += x; }
        void main() {
          float total = 1.0 / 4.0;
          for (int i = 0; i < 4; i++) {
            float x = i > 1 ? data[i] : 0.0;
            add(total, x > 0.0 ? x : -x);
          }
        }
    """).text
    assert text.endswith("""fn main() {
  var total = 0.25;
  for (var i = 0; i < 4; i++) {
    var chosen__1: f32;
    if i > 1 {
      chosen__1 = data[i];
    } else {
      chosen__1 = 0.0;
    }
    let x = chosen__1;
    add(&total, select(-x, x, x > 0.0));
  }
}
""")


def test_uniforms_have_offsets_even_if_unused():
    wgsl = to_wgsl("uniform bool on; uniform vec3 v; uniform int[2] a; void main() {}")
    assert wgsl.uniforms == {"on": (0,), "v": (4, 5, 6), "a": (8, 12)}
    assert wgsl.uniform_words == 16
    assert to_wgsl("void main() {}")[1:] == (4, {})


def test_names_are_found_outside_comments_and_fields():
    code = "a.x + /* b\n c */ d(1e5, 2u) // e\nx"
    assert lexer.mentions(code) == ["a", "d", "x"]
    assert lexer.rename(code, {"x": "y", "c": "z"}) == code[:-1] + "y"


def test_the_lexer_does_not_load_the_parser():
    code = "import sys, pykernels.compiler.lexer; print('pykernels.compiler.tree' in sys.modules)"
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"False"


def test_webgl_loads_no_parser_for_a_shader_that_needs_no_remedy():
    script = """
import sys
import pykernels as pk
from pykernels.backends.webgl.shaders import _remedied
pk.add
assert _remedied(looping := "void main() { while (true) {} }", "NVIDIA") is looping
assert _remedied(plain := "void main() {}  // for now", "SwiftShader") is plain
assert "pykernels.compiler.parser" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize("renderer", ["SwiftShader", "llvmpipe"])
def test_a_remedy_gives_valid_glsl_and_leaves_shared_nodes_alone(renderer):
    branches = "if (x > 1.0) x = sqrt(x); else x = exp(x);\n" * 20
    text = f"""out uvec4 a; out uvec4 b;
        void main() {{ float x = 2.0; do {{ {branches} }} while (x < 9.0); a = b = uvec4(x); }}"""
    before = print_glsl(parse(text))
    mended = remedied(text, renderer)
    assert print_glsl(parse(mended)) == mended != before == print_glsl(parse(text))
    assert ("a = b = uvec4(0x7fffffffu);" in mended) == (renderer == "llvmpipe")
    assert ("do {" in mended) == (renderer == "llvmpipe")


def test_reading_by_paragraphs_gives_what_reading_by_lines_does():
    code = "// a\n\n// b\nint x; // c\n\n\n\nvoid main() {\n\n  x = 1;\n  // d\n\n  x++;\n}\n"
    quick, plain = (preprocess(f"#version 310 es\n{code}{end}") for end in ("", "#"))
    assert vars(quick) == vars(plain)
    assert (quick.above[0], quick.lines[3]) == (("// a", "// b"), 9)
