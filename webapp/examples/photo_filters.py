"""Photo filters: a few lines each. Try the webcam, or drop a picture."""

import pykernels as pk


def sharpen(photo, amount):
    return photo + 4 * amount * (photo - pk.image.gaussian_blur(photo, 2))


def blur(photo, amount):
    return pk.image.gaussian_blur(photo, 0.1 + 6 * amount, radius=18)


def posterize(photo, amount):
    levels = 2 + 10 * (1 - amount)
    return pk.round(photo * levels) / levels


def sketch(photo, amount):
    grey = photo.mean(-1, keepdims=True) + 0.01
    lines = pk.minimum(grey / pk.image.gaussian_blur(grey, 3), 1)
    return lines ** (24 * amount) * pk.asarray([1.0, 0.97, 0.9])


def halftone(photo, amount):
    rows, columns, _ = photo.shape
    y, x = pk.arange(rows)[:, None, None], pk.arange(columns)[:, None]
    turn = pk.asarray([0.26, 1.31, 0.0])  # each ink has its own screen
    u, v = (
        x * pk.cos(turn) + y * pk.sin(turn),
        y * pk.cos(turn) - x * pk.sin(turn),
    )
    pitch = 1.3 - amount
    screen = 0.5 + 0.25 * (pk.sin(pitch * u) + pk.sin(pitch * v))
    return 0.5 + 4 * (photo - screen)


def frame(now):
    effect = pk.menu("filter", [halftone, sketch, posterize, sharpen, blur])
    amount = pk.slider("amount", 0, 1, 0.5)
    return effect(pk.picture(max_side=1024) / 255, amount)


pk.animate(frame)
