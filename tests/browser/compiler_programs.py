"""GLSL that WGSL has no words for. Each defines `test(n)`, which puts values for n in 0..7."""

PROGRAMS = {
    "preprocessor": """
        #define TWICE(x) ((x) + \\
                          (x))
        #define APPLY(f, x) f(x)
        #define NONE()
        #define n n
        #pragma optimize(on)
        #if defined(TWICE) && !defined MISSING && (3 << 2) % 5 == 2 && __VERSION__ == 300
        #  define K 1
        #elif 1 / 0
        #  error unreached
        #else
        #  define K 2
        #endif
        #undef NONE
        #ifdef NONE
        nonsense
        #endif
        void test(int n) { /* a comment
          of two lines */ put(APPLY(TWICE, TWICE(n +
            K)));
        #line 50
          put(__LINE__); put(010 + 0x1F); put(1.e1 + .5f + 2E-1);
        }
    """,
    "order of evaluation": """
        int g = 1;
        int bump() { g *= 2; return g; }
        int three(int a, int b, int c) { return a * 10000 + b * 100 + c; }
        void test(int n) {
          int i = n;
          put(three(i++, i++, ++i)); put(i);
          put(ivec3(i = 2, i += n, i--)); put(i);
          put(three(bump(), n > 3 ? bump() : 0, bump()));
          put((i++, i++, i)); put((bump(), 7) / 7);
          int a[4] = int[](0, 0, 0, 0);
          i = 0;
          a[i++] += 5; a[i++]++; a[bump() & 3] -= n;
          put(ivec4(a[0], a[1], a[2], a[3])); put(i);
          int x, y; x = y = n + 1; put(x + y);
          float f = 1.5; put(f++); put(--f);
          vec2 v = vec2(n); put(v--); put(++v.yx);
          uvec2 u = uvec2(n); u++; put(u);
        }
    """,
    "short circuits": """
        int calls;
        bool note(bool b) { calls++; return b; }
        void test(int n) {
          int i = 0;
          put(n > 2 && note(n > 4)); put(n > 2 || note(n > 0)); put(note(n > 1) ^^ note(n > 5));
          put(n > 2 && ++i > 0 && (n < 6 || (i += 5) > 0)); put(i);
          put(n < 2 ? i++ : n < 4 ? i-- : (i *= 3) > 4 ? 7 : 8); put(i);
          n > 3 && note(true);
          n > 5 ? i++ : i--;
          if (n == 0) put(0); else if (i++ > 1) put(1); else if (note(n == 3)) put(2); else put(3);
          put(i); put(calls);
          put(bvec2(n < i, i > n)); put(n < i >> 1); put((n & 1 | i ^ 6) << 1 >> 1);
          put(n < 3 == i < 3); put(n > 1 && n < 5 || n == 7); put(- -n - -1); put(~-+n);
        }
    """,
    "out parameters": """
        int g;
        struct Pair { int a; vec2 b; };
        void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
        int peek(inout int a) { a += 10; return g; }
        void both(inout int a, int b) { a += 1; a += b; }
        void fill(out vec2 v, float x) { v = vec2(x, x + 1.0); }
        void pass(inout vec2 v) { fill(v, v.y); v.x++; }
        void turn(inout int a[2]) { a[0]++; swap(a[0], a[1]); }
        int own(int a, const int b) { a += b; swap(a, g); return a; }
        void test(int n) {
          int a = n, b = 9; swap(a, b); put(ivec2(a, b));
          swap(a, a); put(a); both(a, a); put(a);
          g = n; put(peek(g)); put(g);
          vec4 v = vec4(0); fill(v.wy, float(n)); put(v); pass(v.zw); put(v);
          ivec3 w = ivec3(1, 2, 3); swap(w.x, w[n % 3]); put(w);
          int list[2] = int[2](n, 5), i = 0; swap(list[i++], b); turn(list);
          put(ivec4(list[0], list[1], i, b));
          Pair p = Pair(1, vec2(2)); pass(p.b); swap(p.a, a); put(p.b); put(p.a);
          put(own(a, 2)); put(a);
          float whole; put(modf(float(n) * 0.75, whole)); put(whole);
          put(modf(vec2(-2.5, n), v.yx)); put(v);
        }
    """,
    "swizzles": """
        void test(int n) {
          vec4 v = vec4(1, 2, 3, n);
          v.xy = v.yx; put(v); v.wzx += v.xyz; put(v); v.zyx.xy = vec2(8, 9); put(v);
          v.bgr[n % 3] = 0.5; put(v); v[n & 3] *= 2.0; put(v.stpq); put(v.wwx[n % 3]);
          put(v.yz = vec2(n)); v.xw *= mat2(1, 2, 3, 4); put(v);
          ivec3 rows[2] = ivec3[](ivec3(0), ivec3(1));
          rows[rows[1].x].xz = ivec2(0, n); put(rows[0]); put(rows[1]);
          rows[n & 1].zy <<= 2u; put(rows[1]);
        }
    """,
    "structs and arrays": """
        struct Inner { bool on; vec2 ref[2]; };
        struct Outer { Inner inner; mat2 m; int k; } spare;
        const int SIZE = max(2, 1) * int(2.5) - ivec2(1, 3).x;
        const float TABLE[SIZE] = float[](1.0, 2.0, 4.0);
        const Inner FIRST = Inner(true, vec2[2](vec2(1), vec2(2)));
        float[SIZE] doubled(float[SIZE] a) {
          for (int i = 0; i < a.length(); i++) a[i] *= 2.0;
          return a;
        }
        void test(int n) {
          Outer a = Outer(FIRST, mat2(2), 3), b = a;
          b.inner.ref[n & 1].y = float(n); put(a == b); put(a != b); put(a.inner == FIRST);
          spare = b; put(spare.inner.ref[1]); put(FIRST.ref[n & 1]);
          float t[] = TABLE, u[SIZE]; u = doubled(t); put(t[n % SIZE]); put(doubled(u)[n % 3]);
          put(t == TABLE); put(u == t); put(TABLE[n % 3]); put(int[](4, 5)[n & 1]);
          { struct Inner { int z; }; Inner Outer = Inner(n); put(Outer.z); }
          struct { int q; } nameless; nameless.q = n; put(nameless.q);
          float sized[int(TABLE[1]) + TABLE.length()]; put(sized.length());
        }
    """,
    "matrices": """
        void test(int n) {
          float x = float(n);
          mat2 a = mat2(x, 1, 2, 9); mat2x3 b = mat2x3(vec4(1, 2, 3, x), ivec2(5, 6));
          put(b * a); put(transpose(b) * b); put(vec3(1, x, 2) * b); put(b * vec2(x, 1));
          put(a + 1.0); put(2.0 / (a + 1.0)); put(-a); put(a / (a + a + 1.0)); put(1.0 - a * 2.0);
          a *= a; a += 1.0; a++; a[n & 1][1] = 3.0; put(a); put(a == a); put(a != mat2(1));
          put(mat3(a)); put(mat2(b)); put(vec4(a)); put(mat3x2(x)); put(float(b)); put(ivec3(b));
          put(matrixCompMult(a, a)); put(outerProduct(vec3(1, 2, x), vec2(x, 3)));
          put(mat2(1, 2, 3, 4) * mat2(2)); put(mat2(mat3(5))[1]);
        }
    """,
    "inverses": """
        void test(int n) {
          mat4 m = mat4(9, 1, 2, 0, n, 8, 1, 1, 0, 2, 7, 3, 1, 0, n, 9);
          put(inverse(m)); put(inverse(mat3(m))); put(inverse(mat2(m)));
          put(determinant(m)); put(inverse(mat2(1, 2, 3, 4)));
        }
    """,
    "switches": """
        int pick(uint n) {
          switch (n) { case 0u: return 5; case 1u: case 2u: { return 6; } default: return 7; }
        }
        void test(int n) {
          int total = 0, x = 100;
          switch (n) {
            case 0: total += x; int x = 3; const int k = 2; total += x;
            case 1: x = 4; total += x * k; if (n == 1) break;
            default: total += 20;
            case 2 + 1: case -4: total += 300; break;
            case 5: total = -1;
          }
          put(total); put(x); put(pick(uint(n)));
          for (int i = 0; i < 5; i++) {
            switch (i + n) { case 2: continue; case 3: total++; case 4: total *= 2; }
            switch (total++ & 1) { case 0: break; }
            total += i;
          }
          put(total);
        }
    """,
    "loops": """
        int first(int n) { for (int i = 0;; i++) if (i * i > n) return i; }
        int open(int n) { if (n >= 0) return 1; }
        int early(int n) { return n; n++; return 0; }
        int chain(int n) { if (n == 0) return 1; else if (n++ == 1) return 2; else return n; }
        void test(int n) {
          int total = 0, k = 0;
          for (int i = 0, j = n; i < j; i++, j--) { int k = j; if (i == 1) continue; total += k; }
          for (int i = 0; i < 3; i++, k++) { int k = 50; total += k; }
          do { int n = 1; if (++k == 5) continue; total += k * n; } while (k < n);
          while (k-- > 0) { if (k == 2) break; total++; }
          for (k = 0; (n > 3 ? first(k) : k) < 3;) k++;
          while (bool more = k < 9) k += int(more) * 2;
          for (float f = 0.0; f < 2.0; f++) { float fresh = f; fresh += 1.0; put(fresh); }
          do total++; while (false);
          put(total); put(k); put(first(n)); put(open(n)); put(early(n)); put(chain(n));
        }
    """,
    "names": """
        int later(int); int later(float x);
        struct type { int self; }; struct _ { int _; };
        int loop = 3, f32 = 4;
        float fma(float a) { return a + 1.0; }
        int select(int let, int) { int var = let + loop; return var; }
        int user(int n) { return later(n) + later(0.5); }
        int later(int n) { return n * 2; }
        int later(float x) { return 100; }
        void test(int n) {
          type ref = type(n); int array = select(ref.self, 0), vec2f = f32, bitcast = 1;
          float min = 2.0, floor = mod(float(n), min), all = fma(floor);
          { int n = n + 1; { int n = n * 2; put(n); } put(n); }
          put(n > 2 ? array : vec2f); put(all); put(vec2(all) == vec2(1)); put(user(n));
          put(floatBitsToInt(all) + bitcast); put(_(n)._);
          mediump int shared = 1, buffer = 2; put(shared + buffer);
        }
    """,
    "integers": """
        void test(int n) {
          put(2147483647 + 1); put(65536 * 65536 + n); put(0u - 1u); put(-(1u)); put(-uint(n));
          put(int(0x80000000u)); put(uint(-1)); put(-2147483648); put(0xffffffff); put(1 << 31);
          put(-2147483648 + n); put(-7 / 2); put(n * 0x7fffffff); put(3 << 31); put(-8 >> 1);
          ivec2 v = ivec2(n, -n); uvec2 u = uvec2(n, 3);
          put(v << 2); put(v >> u); put(u << v.x); put(u << abs(v)); put(1 << n); put(1u << n);
          put(v & 5); put(6 | v); put(u ^ 1u); put(~u); put(17 % (abs(v) + 1)); put(u / 2u);
          v &= 6; v <<= n; v |= ivec2(1, 2); u >>= 1; u %= 3u; put(v); put(u);
          put(sign(v)); put(clamp(v, 2, 40)); put(min(u, 1u)); put(abs(-2147483647));
        }
    """,
    "constructors": """
        void test(int n) {
          bvec3 b = bvec3(n, 0.0, n > 3);
          put(b); put(vec3(b)); put(ivec4(b, 2.7)); put(uvec2(b)); put(float(b)); put(vec2(true));
          put(vec4(n, vec2(1.5), uvec3(4))); put(bool(float(n))); put(int(-2.9 * float(n)));
          put(not(b)); put(any(b)); put(all(b)); put(equal(b, bvec3(true))); put(b != b.zyx);
          put(ivec3(vec4(n))); put(uint(n > 2)); put(bvec2(vec2(n, 0))); put(uvec2(n - 4));
        }
    """,
    "functions of floats": """
        void test(int n) {
          float x = float(n) * 0.7 - 2.2; vec2 v = vec2(x, 0.3 - x);
          put(mod(v, 1.5)); put(mod(x, -2.0)); put(mod(-5.5, 2.0)); put(fract(v)); put(trunc(v));
          put(roundEven(v)); put(ceil(x)); put(sign(v)); put(step(0.1, v)); put(max(v, 0.5));
          put(mix(v, v.yx, 0.25)); put(mix(v, -v, lessThan(v, v.yx))); put(mix(1.0, 2.0, n > 2));
          put(smoothstep(-1.0, 2.0, v)); put(clamp(v, -1.0, 1.0)); put(atan(x, v.y)); put(atan(x));
          put(inversesqrt(abs(v))); put(pow(abs(x), 1.5)); put(radians(x)); put(degrees(x));
          put(sinh(x)); put(asinh(x)); put(tanh(v)); put(exp2(x)); put(log(abs(x))); put(cos(v));
          put(dot(x, x)); put(length(x)); put(distance(v, v.yx)); put(normalize(x));
          put(normalize(v)); put(cross(v.xyx, vec3(1, 2, 3))); put(faceforward(x, 1.0, x));
          put(faceforward(v, v, v.yx)); put(reflect(x, 1.0)); put(reflect(v, vec2(0, 1)));
          put(refract(0.6, -1.0, abs(x))); put(refract(normalize(v), vec2(0, 1), 0.9));
          put(unpackHalf2x16(packHalf2x16(v))); put(unpackSnorm2x16(packSnorm2x16(v)));
          put(unpackUnorm2x16(packUnorm2x16(v))); put(normalize(vec2(3, 4))); put(1.0 / 3.0 * x);
        }
    """,
    "special floats": """
        const float NOT = uintBitsToFloat(0x7fc00000u);
        const vec2 UNIT = normalize(vec2(3, 4));
        float huge = uintBitsToFloat(0xff800000u), scaled = UNIT.x * 2.0;
        void test(int n) {
          float x = uintBitsToFloat(0x7f7ffffeu + uint(n));
          put(isnan(x)); put(isinf(x)); put(isnan(vec2(NOT, 1))); put(isinf(vec2(x, huge)));
          put(NOT); put(huge); put(scaled); put(1e39); put(1.0 / 0.0); put(exp2(200.0));
          put(3e38 * 10.0); put(3.4028234e38); put(floatBitsToUint(n > 3 ? -0.0 : 0.0));
          put(floatBitsToUint(vec2(-0.0, n).x));
        }
    """,
    "long chains": f"""
        void test(int n) {{
          put({" + ".join(f"n * {k}" for k in range(200))});
          {" else ".join(f"if (n * 9 == {k}) put({k * k});" for k in range(70))} else put(-1);
        }}
    """,
}

# GLSL leaves these results open, so they need only compile.
UNDEFINED = """
    n / 0; n % 0; 1 / 0; ivec2(n) / ivec2(1, 0); -2147483648 / -1; n << 32; n >> -1; 1 << 40;
    uvec2(n) >> ivec2(1, 99); int(1e20); uint(-1.0); ivec2(1e20, 1); 0.0 / 0.0; sqrt(-1.0);
    log(0.0); pow(-1.0, 0.5); asin(2.0); normalize(vec2(0)); clamp(float(n), 2.0, 1.0);
    clamp(ivec2(n), ivec2(0, 5), ivec2(3)); smoothstep(1.0, 1.0, float(n)); mod(1.0, 0.0);
    smoothstep(2.0, 1.0, 0.5); packHalf2x16(vec2(1e9)); inverse(mat2(0)); (n /= 0); (n <<= 33);
    (n, 1) / (n, 0); n / (true ? 0 : 1); 1e-50; -1e39; length(vec2(3e38)); mat2(3e38) * mat2(9)
"""
