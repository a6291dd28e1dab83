"""The picture that stands in until the user chooses one."""

from ..dtypes import UINT8
from ..glsl.program import Program, freeze_program
from ..ops.array import Array
from ..primitives.custom import run_program
from ..schedule.evaluate import evaluate

_WIDTH = 768


class Landscape(Program):
    """Hills and a striped balloon at dusk, mirrored in a lake: gradients, edges and texture."""

    output_dtype = UINT8
    user_code = """
        float ridge(float x, float seed) {
          float height = 0.0;
          for (float scale = 1.0; scale < 30.0; scale *= 2.13) {
            height += (0.6 - abs(sin(x * scale * 2.2 + seed * scale))) / scale;
          }
          return height;
        }

        vec3 scenery(vec2 p, float pixel) {
          vec3 colour = mix(vec3(1, 0.68, 0.38), vec3(0.78, 0.36, 0.5), smoothstep(0.0, 0.38, p.y));
          colour = mix(colour, vec3(0.13, 0.17, 0.42), smoothstep(0.2, 0.72, p.y));
          float sun = distance(p, vec2(0.27, 0.27));
          colour += vec3(0.5, 0.3, 0.12) * exp(-7.0 * sun);
          colour = mix(vec3(1.0, 0.96, 0.8), colour, smoothstep(0.07, 0.07 + pixel, sun));

          for (float layer = 0.0; layer < 4.0; layer++) {
            float top = 0.2 - 0.05 * layer + (0.08 - 0.014 * layer) * ridge(p.x, 1.0 + 1.7 * layer);
            vec3 hill = mix(vec3(0.62, 0.33, 0.5), vec3(0.05, 0.13, 0.2), layer / 3.0);
            hill += vec3(0.8, 0.45, 0.35) * (top - p.y);
            colour = mix(hill, colour, smoothstep(top, top + pixel, p.y));
          }

          vec2 q = (p - vec2(-0.36, 0.47)) / 0.1;
          q.x *= 1.0 + 0.45 * min(q.y, 0.0) * min(q.y, 0.0);
          q.y *= q.y < 0.0 ? 0.8 : 1.0;
          float gore = floor(2.6 * asin(clamp(q.x / sqrt(max(1.0 - q.y * q.y, 1e-3)), -1.0, 1.0)));
          vec3 cloth = (0.6 + 0.4 * cos(0.85 * gore + vec3(0, -2, -4))) * (0.88 + 0.2 * q.x);
          colour = mix(cloth, colour, smoothstep(1.0, 1.0 + 12.0 * pixel, length(q)));
          vec2 basket = abs(p - vec2(-0.36, 0.328));
          return max(basket.x, basket.y) < 0.011 ? vec3(0.22, 0.12, 0.12) : colour;
        }

        void main() {
          ivec3 at = getOutputCoords();
          float pixel = 1.0 / float(outShape[0]);
          vec2 p = vec2(float(at.y) * pixel - 0.75, 0.7 - float(at.x) * pixel);
          float depth = max(-p.y, 0.0);
          float ripple = depth * sin(30.0 / (depth + 0.15) + 2.0 * sin(17.0 * p.x + 60.0 * depth));
          vec3 colour = scenery(vec2(p.x + 0.05 * ripple, abs(p.y) + 0.5 * depth), 1.5 * pixel);
          if (depth > 0.0) colour = mix(colour, vec3(0.04, 0.2, 0.33), 0.25 + depth + 0.2 * ripple);
          float level = at.z == 0 ? colour.r : at.z == 1 ? colour.g : at.z == 2 ? colour.b : 1.0;
          setOutput(uint(255.0 * clamp(level, 0.0, 1.0) + 0.5));
        }
    """

    def __init__(self, width: int, channels: int) -> None:
        self.output_shape = (max(2 * width // 3, 1), width, channels)


def landscape(max_side: int | None, channels: int) -> Array:
    spec = freeze_program(Landscape(min(max_side or _WIDTH, _WIDTH), channels))
    node = run_program(kernel=spec, uniforms=())
    evaluate([node])
    return Array(node)
