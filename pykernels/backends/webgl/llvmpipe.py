"""Shows up a fault of llvmpipe, which silently ends every loop once a fragment has made 65,535
passes in all. A last loop that is cut short proves that this has happened.
"""

import re

_SPOILED = "uvec4(0x7fffffffu)"  # NaN, or the largest int


def with_loop_check(source: str) -> str:
    """The same program, on the same lines, whose results are spoiled if a loop was cut short."""
    targets = re.findall(r"\bout uvec4 (\w+);", source)
    if not targets or not re.search(r"\b(for|while)\b", source):
        return source
    before, _, after = source.rpartition("void main()")
    return f"""{before}void pk_unchecked(){after}
void main() {{
  pk_unchecked();
  int left = int(gl_FragCoord.w) + 1;
  while (left > 0) left--;
  if (left > 0) {" = ".join(targets)} = {_SPOILED};
}}
"""
