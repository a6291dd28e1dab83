"""Seeded random GLSL, on integers so that results are exact, with effects inside expressions."""

import random

_START = """
struct Box { int k; ivec3 v; };
int g = 1;
ivec3 h = ivec3(2, 3, 5);
int bump(int by) { g = g * 3 + by; h.zx += by; return g >> 2; }
int trade(inout int a, int b) { int old = a; a = a * 5 + b; return old ^ g; }
int spread(inout ivec2 v) { v = v.yx + ivec2(1, g); return v.x; }
int same(int a) { return a; }
ivec3 same(ivec3 a) { return a; }
void test(int n) {
  int a = n, b = 7 - n * n, list[4] = int[](n, 1, -2, 3);
  ivec3 v = ivec3(n, 4, -n);
  Box box = Box(n, v.zyx);
"""
_END = """
  put(ivec4(a, b, g, box.k)); put(v); put(h); put(box.v);
  put(ivec4(list[0], list[1], list[2], list[3]));
}
"""
# I is an int, V a vector, B a bool, P an int's place, Q a vector's, and S a statement. The
# first forms of each end the recursion. same() fixes when a variable is read, which drivers put off
# if the same expression writes it.
_GRAMMAR = {
    "I": (
        "n|3|-7|0x7fffffff|same(a)|same(b)|same(g)|same(v.y)|same(box.k)",
        "(I + I)|(I - I * I)|(I & I ^ I)|(I << (I & 31))|(I >> 3)|(~I)|(- I)|(B ? I : I)|int(B)"
        "|same(P)|same(P = I)|(P++)|same(--P)|(I, I)|bump(I)|trade(P, 3)|spread(v.zx)|min(I, I)"
        "|V.y|V[I & 1]|int(uint(I) % 7u)|int(uint(I) / (uint(I) & 7u ^ 8u))|same(P += 5)",
    ),
    "V": (
        "ivec3(1, 2, 3)|ivec3(n)|same(v)|same(h)",
        "ivec3(I, I, I)|ivec3(V.zx, B)|(V + V)|(V * I)|(I & V)|(V >> (I & 7))|(B ? V : V)|V.yyx"
        "|same(Q = V)|(Q++)|max(V, I)|ivec3(lessThan(V, V))",
    ),
    "B": (
        "true|(n > 3)|(n % 2 == 0)",
        "(I < I)|(I >= I)|(V == V)|(B && B)|(B OR B)|(B ^^ B)|(!B)|(B ? B : B)|bool(I & 1)",
    ),
    "P": ("a|b|g|v.z|h.x|box.k", "list[I & 3]|v[I & 1]|box.v[I & 1]"),
    "Q": ("v|h|box.v|v.zxy|box.v.yzx", "h.zyx"),
    "S": (
        "a++;|b ^= a;|g += b;|v.xz -= h.yx;",
        "P = I;|a += I;|Q = V;|v.yx *= V.xz;|put(I);|if (B) { S S }|if (B) S else if (B) S else S"
        "|for (int i = 0; i < 3 && B; i++) { S if (B) continue; b += i; S }"
        "|{ int i = 0; do { S if (B) break; S } while (++i < 2 && B); }"
        "|{ int seed = I; int a = seed; S put(a); }"
        "|switch (I & 3) { case 0: S default: S if (B) break; case 2: S break; case 1: S b++; }",
    ),
}


def random_program(seed):
    chooser = random.Random(seed)

    def expand(symbol, depth):
        if symbol not in _GRAMMAR:
            return symbol
        forms = _GRAMMAR[symbol][depth > 0 and chooser.random() < 0.85]
        form = chooser.choice(forms.split("|")).replace("OR", "||")
        return "".join(expand(letter, depth - 1) for letter in form)

    return _START + "\n".join(expand("S", 4) for _ in range(6)) + _END
