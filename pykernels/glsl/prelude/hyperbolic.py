"""The hyperbolic functions, their inverses, and the error function."""

DEFINITIONS = {
    "pk_halfExp": """
        // exp(|x|) / 2, which is still finite a little after exp(|x|) overflows.
        float pk_halfExp(float x) {
          float root = opaque(safeExp(0.5 * abs(x)));
          return opaque(0.5 * root) * root;
        }
    """,
    "safeSinh": """
        float safeSinh(float x) {
          float z = x * x, growth = pk_halfExp(x);
          float series = x * (1.0 + z * (1.0 / 6.0 + z * (1.0 / 120.0 + z * (1.0 / 5040.0))));
          return abs(x) < 0.5 ? series : withSignOf(growth - 0.25 / growth, x);
        }
    """,
    "safeCosh": """
        float safeCosh(float x) {
          float growth = pk_halfExp(x);
          return growth + 0.25 / growth;
        }
    """,
    "safeTanh": """
        // The built-in overflows to NaN on some GPUs, and cancels near 0.
        float safeTanh(float x) {
          float z = x * x;
          float series = x * (1.0 + z * (-1.0 / 3.0 + z * (2.0 / 15.0 - z * 0.052)));
          float decay = exp(-2.0 * min(abs(x), 10.0));
          float direct = (1.0 - decay) / (1.0 + decay);
          return withSignOf(pk_isLess(0.2, abs(x)) ? direct : series, x);
        }
    """,
    "safeAsinh": """
        float safeAsinh(float x) {
          float size = abs(x), z = x * x;
          bool isHuge = size > 1e9;
          float logarithm = safeLog1p(isHuge ? size : size + z / (1.0 + sqrt(1.0 + z)));
          return withSignOf(isHuge ? logarithm + 0.693147181 : logarithm, x);
        }
    """,
    "safeAcosh": """
        float safeAcosh(float x) {
          float excess = opaque(x - 1.0);
          bool isHuge = x > 1e9;
          float logarithm = safeLog1p(isHuge ? x : excess + sqrt(excess * (excess + 2.0)));
          return x >= 1.0 ? (isHuge ? logarithm + 0.693147181 : logarithm) : pk_nan;
        }
    """,
    "safeAtanh": """
        float safeAtanh(float x) {
          float size = abs(x);
          float inside = 0.5 * safeLog1p(2.0 * size / opaque(1.0 - size));
          float beyond = pk_isEqual(size, 1.0) ? pk_inf : pk_nan;
          return withSignOf(size < 1.0 ? inside : beyond, x);
        }
    """,
    "pk_normalTail": """
        // The chance that a standard normal value is above |x|. The polynomial is a minimax fit.
        float pk_normalTail(float x) {
          float t = 1.0 / (1.0 + 0.25 * abs(x));
          float fit = 0.007785272 + t * (0.078753714 + t * (0.0440845233 - t * 0.0292598468));
          fit = 0.0996302296 + t * (0.101382774 + t * (0.0831116078 + t * (0.114511511 + t * fit)));
          return t * fit * safeExp2(-0.72134752 * x * x);
        }
    """,
    "safeErf": """
        float safeErf(float x) {
          float z = x * x;
          float fit = -0.0267113106 + z * (0.00491755062 - z * 0.0005631419);
          fit = x * (1.12837912 + z * (-0.376123262 + z * (0.112801801 + z * fit)));
          return z < 1.0 ? fit : withSignOf(1.0 - 2.0 * pk_normalTail(1.41421356 * x), x);
        }
    """,
}
