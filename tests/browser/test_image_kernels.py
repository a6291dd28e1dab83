"""What TensorFlow.js's own specs of its image kernels are too small to show."""

import image_references as reference
import numpy as np
import pytest
from support import assert_identical, assert_matches, sample

import pykernels as pk

RESIZES = {"ResizeBilinear": "bilinear", "ResizeNearestNeighbor": "nearest"}
ALIGNMENTS = {"origin": {}, "corners": {"alignCorners": True}, "edges": {"halfPixelCenters": True}}
IMAGES = np.ones((1, 2, 2, 3), np.float32)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("kernel", RESIZES)
def test_a_resize_and_its_transpose(kernel, channels):
    for alignment, attrs in ALIGNMENTS.items():
        for source, size in [((6, 25), (21, 4)), ((1, 5), (3, 1)), ((4, 1), (4, 1))]:
            images, dy = sample((2, *source, channels)), sample((2, *size, channels), seed=1)
            resized = pk.run_kernel(kernel, {"images": images}, attrs | {"size": size})
            expected = reference.resize(images, size, RESIZES[kernel], alignment)
            assert_matches(resized, expected, atol=2e-6)

            down, across = (
                reference.resize_matrix(*sides, RESIZES[kernel], alignment)
                for sides in zip(source, size, strict=True)
            )
            gradient = pk.run_kernel(f"{kernel}Grad", {"images": images, "dy": dy}, attrs)
            assert_matches(gradient, np.einsum("yi,xj,byxc->bijc", down, across, dy), atol=1e-5)


def suppress_one_by_one(boxes, scores, limit, overlap, floor, sigma):
    def area(top, left, bottom, right):
        return max(bottom - top, 0) * max(right - left, 0)

    def iou(a, b):
        shared = area(*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:]))
        return shared / (area(*a) + area(*b) - shared)

    boxes, left, chosen = boxes.tolist(), dict(enumerate(scores.tolist())), {}
    while left and len(chosen) < limit and left[best := max(left, key=left.get)] > floor:
        chosen[best] = left.pop(best)
        overlaps = {other: iou(boxes[best], boxes[other]) for other in left}
        left = {
            other: left[other] * (np.exp(-0.5 * amount**2 / sigma) if sigma else 1)
            for other, amount in overlaps.items()
            if amount < overlap
        }
    return list(chosen), list(chosen.values())


@pytest.mark.parametrize(("overlap", "sigma"), [(0.5, 0), (0.05, 0), (0.9, 0.1)])
def test_suppression_among_many_boxes(overlap, sigma):
    random = np.random.default_rng(0)
    corners = random.random((1500, 2), np.float32)
    boxes, scores = np.hstack([corners, corners + 0.25]), random.random(1500, np.float32)
    scores = scores.round(2)  # ties go to the earlier box
    attrs = {"maxOutputSize": 40, "iouThreshold": overlap, "scoreThreshold": 0.125}
    indices, kept = pk.run_kernel(
        "NonMaxSuppressionV5", {"boxes": boxes, "scores": scores}, attrs | {"softNmsSigma": sigma}
    )
    expected_indices, expected_scores = suppress_one_by_one(boxes, scores, *attrs.values(), sigma)
    assert_identical(indices, expected_indices)
    assert_matches(kept, expected_scores)


def test_a_rotation_fills_with_a_colour():
    attrs = {"radians": np.pi, "fillValue": [7, 8, 9], "center": 0}
    expected = np.float32([[[[1, 1, 1], [7, 8, 9]], [[7, 8, 9], [7, 8, 9]]]])
    assert_identical(pk.run_kernel("RotateWithOffset", {"image": IMAGES}, attrs), expected)


@pytest.mark.parametrize(
    ("kernel", "inputs", "attrs", "message"),
    [
        (
            "ResizeBilinear",
            {"images": IMAGES},
            {"size": [2, 2], "alignCorners": True, "halfPixelCenters": True},
            "cannot both",
        ),
        ("ResizeBilinearGrad", {"images": IMAGES, "dy": IMAGES[..., :2]}, {}, "dy must have"),
        ("FlipLeftRight", {"image": IMAGES[0]}, {}, "rank 4"),
        ("Transform", {"image": IMAGES, "transforms": np.ones((2, 8))}, {}, r"not \(2, 8\)"),
        (
            "NonMaxSuppressionV3",
            {"boxes": np.ones((3, 4)), "scores": np.ones(2)},
            {"maxOutputSize": 1},
            r"not \(3, 4\) and \(2,\)",
        ),
    ],
)
def test_bad_input(kernel, inputs, attrs, message):
    with pytest.raises(ValueError, match=message):
        pk.run_kernel(kernel, inputs, attrs)
