"""Fourier transforms, and the kernels on images and boxes."""

import json

import js
import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label, normal

# Each has a million elements. Even sides keep resized pixels off ties, which TensorFlow.js rounds.
PHOTO = (1, 578, 606, 3)
FEATURES = (1, 128, 128, 64)
BOX_COUNT = 2**18
TFJS_FFT_TOLERANCE = 1e-2  # its angles lose precision as the length grows


def fourier_case(name, shape):
    """TensorFlow.js keeps complex numbers as two real tensors, so all sides start from those."""

    def transform(xp):
        return lambda real, imaginary: xp.real(getattr(xp.fft, name)(real + 1j * imaginary))

    jax = f"(real, imag) => Object.values(np.fft.{name}({{ real, imag }}))"
    return Case(
        f"{name.upper()} {label(shape)}",
        normal(shape, shape),
        transform(pk),
        f"(real, imaginary) => tf.real(tf.{name}(tf.complex(real, imaginary)))",
        transform(np),
        jax=jax if shape[-1].bit_count() == 1 else None,  # it has only powers of two
        tolerance=TFJS_FFT_TOLERANCE,
    )


def real_fourier_case(shape):
    return Case(
        f"Real FFT {label(shape)}",
        normal(shape),
        lambda x: pk.real(pk.fft.rfft(x)),
        "x => tf.real(tf.rfft(x))",
        lambda x: np.fft.rfft(x).real,
        tolerance=TFJS_FFT_TOLERANCE,
    )


def kernel_case(kernel, detail, names, inputs, attrs, tolerance=1e-3):
    """Both sides run the kernel by its name, and give its first result."""

    def run(*arrays):
        result = pk.run_kernel(kernel, dict(zip(names.split(", "), arrays, strict=True)), attrs)
        return result[0] if isinstance(result, list) else result

    call = f"tf.engine().runKernel('{kernel}', {{{names}}}, {json.dumps(attrs)})"
    tfjs = f"({names}) => [{call}].flat()[0]"
    return Case(f"{kernel} {detail}", inputs, run, tfjs, tolerance=tolerance)


def ramps(shape, *others):
    """Inputs: a smooth image, on which libraries that round a tie differently still agree."""
    _, y, x, channel = np.indices(shape, np.float32, sparse=True)
    return lambda: [y + 0.7 * x + 50 * channel, *others]


def resize_cases(shape, source):
    small, detail = (1, *source, shape[3]), f"{label(source)} to {label(shape[1:])}"
    attrs = {"size": shape[1:3], "alignCorners": True, "halfPixelCenters": False}
    for kernel in ("ResizeBilinear", "ResizeNearestNeighbor"):
        yield kernel_case(kernel, detail, "images", normal(small), attrs)
        yield kernel_case(f"{kernel}Grad", detail, "images, dy", normal(small, shape), attrs)


def warp_cases(shape):
    detail = label(shape)
    transforms = np.float32([[0.9, 0.2, -11, -0.2, 0.9, 23, 0, 0]])
    sampling = {"interpolation": "bilinear", "fillMode": "reflect", "fillValue": 0}
    turn = {"radians": 1e-3, "fillValue": 0, "center": 0.5}
    yield kernel_case("Transform", detail, "image, transforms", ramps(shape, transforms), sampling)
    yield kernel_case("RotateWithOffset", detail, "image", ramps(shape), turn, tolerance=1e-2)
    yield kernel_case("FlipLeftRight", detail, "image", normal(shape), {})
    boxes = np.random.default_rng(0).uniform(0, 1, (16, 4)).astype(np.float32)
    size = [shape[1] // 4, shape[2] // 4]
    yield kernel_case(
        "CropAndResize",
        f"{detail}, 16 boxes",
        "image, boxes, boxInd",
        ramps(shape, boxes, np.zeros(16, np.int32)),
        {"cropSize": size, "method": "bilinear", "extrapolationValue": 0},
    )


def blur_case(shape, sigma):
    radius = 4 * sigma
    bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    down = np.float32(bell / bell.sum()).repeat(shape[3]).reshape(-1, 1, shape[3], 1)
    return Case(
        f"Gaussian blur {label(shape)}, sigma {sigma}",
        lambda: [*normal(shape)(), down, down.swapaxes(0, 1)],
        lambda x, *_: pk.image.gaussian_blur(x, sigma, mode="constant"),
        """(x, down, across) =>
            tf.depthwiseConv2d(tf.depthwiseConv2d(x, down, 1, 'same'), across, 1, 'same')""",
    )


def scored_boxes():
    random = np.random.default_rng(0)
    corners = random.random((BOX_COUNT, 2), np.float32)
    scores = random.permutation(BOX_COUNT).astype(np.float32) / BOX_COUNT
    return [np.hstack([corners, corners + np.float32(0.1)]), scores]


def suppression_case(version, **attrs):
    attrs |= {"maxOutputSize": 100, "iouThreshold": 0.5, "scoreThreshold": 0.5}
    kernel = f"NonMaxSuppressionV{version}"
    return kernel_case(kernel, f"of {BOX_COUNT:,} boxes", "boxes, scores", scored_boxes, attrs, 0)


def pixels_case(height, width):
    def share_picture():
        js.picture = js.ImageData.new(width, height)
        js.picture.data.assign(np.random.default_rng(0).bytes(4 * height * width))
        return []

    return Case(
        f"FromPixels {height}x{width}x3",
        share_picture,
        lambda: pk.run_kernel("FromPixels", {"pixels": js.picture}),
        "() => tf.browser.fromPixels(picture)",
    )


CASES = [
    fourier_case("fft", (4, 2048) if IS_SOFTWARE else (64, 4096)),
    fourier_case("ifft", (8, 1000) if IS_SOFTWARE else (1024, 1000)),
    fourier_case("fft", (8, 1021) if IS_SOFTWARE else (256, 1021)),
    fourier_case("fft", (4096, 16) if IS_SOFTWARE else (65536, 16)),
    real_fourier_case((32, 400) if IS_SOFTWARE else (3000, 400)),
    *resize_cases(PHOTO, (257, 289)),
    *resize_cases(FEATURES, (64, 64)),
    *warp_cases(PHOTO),
    *warp_cases(FEATURES),
    blur_case(PHOTO, 2),
    suppression_case(3),
    suppression_case(4, padToMaxOutputSize=True),
    suppression_case(5, softNmsSigma=0.5),
    pixels_case(*PHOTO[1:3]),
]
