"""A GLSL kernel: rain on a picture, written as the built-in kernels are.

Misspell something in the GLSL, and the error is marked on its line.
"""

import pykernels as pk


class Ripple(pk.Program):
    variable_names = ("Photo",)  # gives getPhoto(row, column, channel)
    uniforms = {"centre": "vec2", "time": "float", "depth": "float"}
    user_code = """
        void main() {
          ivec3 at = getOutputCoords();
          vec2 size = vec2(outShape[0], outShape[1]);
          vec2 away = vec2(at.xy) - centre * size;
          float far = length(away) + 1.0;
          float wave = sin(0.12 * far - 5.0 * time) * exp(-0.006 * far);

          vec2 bent = vec2(at.xy) + depth * wave * away / far;
          ivec2 source = ivec2(clamp(bent, vec2(0), size - 1.0));
          float level = getPhoto(source.x, source.y, at.z) / 255.0;
          setOutput(level + 0.008 * depth * wave);
        }
    """

    def __init__(self, shape):
        self.output_shape = shape


def frame(now):
    photo = pk.picture(max_side=1024)
    uniforms = {
        "centre": (now.pointer.y, now.pointer.x),
        "time": now.time,
        "depth": pk.slider("depth", 0, 30, 12),
    }
    return pk.run_program(Ripple(photo.shape), [photo], uniforms=uniforms)


pk.animate(frame)
