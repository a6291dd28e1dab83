"""A butterfly's sums and products in 64-bit integers, scaled by their largest double.

Software spends most of an operation on unpacking and rounding. These round once, and keep eight
bits more until then. Sizes near the ends of the range, infinities and NaN take the plain way.
"""

FIXED_POINT = """
    // It orders doubles by their exponents, and is 0 only for zero.
    uint sizeOf(double x) {
      uvec2 bits = unpackUint2x32(doubleBitsToUint64(x));
      return bits.y & 0x7fffffffu | uint(bits.x != 0u);
    }

    // The biased exponent by which to scale, or 0 where integers will not do.
    int scaleFor(uint largest) {
      int top = largest == 0u ? 1023 : int(largest >> 20);
      return top >= 100 && top <= 2000 ? top : 0;
    }

    // A double with the exponent `top` has its leading bit at 60.
    uint64_t scaled(double x, int top) {
      uint64_t bits = doubleBitsToUint64(x) & 0xffffffffffffful | 0x10000000000000ul;
      return bits << 8 >> min(top - int(sizeOf(x) >> 20), 63);
    }

    int64_t signedAs(uint64_t size, bool isNegative) {
      uint64_t mask = packUint2x32(uvec2(0u - uint(isNegative)));
      return int64_t((size ^ mask) - mask);
    }

    double rounded(int64_t sum, int top) {
      uint64_t bits = uint64_t(abs(sum));
      int highest = highestBit64(bits);
      bits = bits << 62 - highest;
      bits = bits + uint64_t(0x1ffu + (uint(bits) >> 10 & 1u)) >> 10;
      uint high = uint(top + highest - 61) << 20 | uint(sum >> 32) & 0x80000000u;
      return sum == 0l ? 0.0lf : uint64BitsToDouble(bits + packUint2x32(uvec2(0u, high)));
    }

    double sumOfFour(double a, double b, double c, double d) {
      int top = scaleFor(max(max(sizeOf(a), sizeOf(b)), max(sizeOf(c), sizeOf(d))));
      if (top == 0) return a + c + (b + d);
      int64_t sum = signedAs(scaled(a, top), signBit(a)) + signedAs(scaled(b, top), signBit(b));
      sum += signedAs(scaled(c, top), signBit(c)) + signedAs(scaled(d, top), signBit(d));
      return rounded(sum, top);
    }

    // Half the product, where `part` is at most 1.
    int64_t timesPart(double x, double part, int top) {
      uvec2 a = unpackUint2x32(scaled(x, top)), b = unpackUint2x32(scaled(part, 1023) << 3);
      uint64_t size = uint64_t(a.y) * uint64_t(b.y);
      size += (uint64_t(a.y) * uint64_t(b.x) >> 32) + (uint64_t(a.x) * uint64_t(b.y) >> 32);
      return signedAs(size, signBit(x) != signBit(part));
    }

    dvec2 timesRoot(dvec2 z, dvec2 root) {
      int top = scaleFor(max(sizeOf(z.x), sizeOf(z.y)));
      if (top == 0) return complexMultiply(z, root);
      return dvec2(
        rounded(timesPart(z.x, root.x, top) - timesPart(z.y, root.y, top), top + 1),
        rounded(timesPart(z.x, root.y, top) + timesPart(z.y, root.x, top), top + 1));
    }
"""
