"""Convolutions and pooling. PyTorch puts the channels first."""

from ..case import Case


def channels_first(function):
    return lambda xp, x, *others: function(xp.nn.functional, x.movedim(-1, 1), *others).movedim(
        1, -1
    )


def convolution(title, shape, filter_shape, **options):
    name = f"conv{len(shape) - 2}d"

    def in_torch(functional, x, filters, bias):
        return getattr(functional, name)(x, filters.movedim((-1, -2), (0, 1)), bias, **options)

    return _with_bias(title, name, shape, filter_shape, options, in_torch)


def transposed(title, shape, filter_shape, **options):
    name = f"conv_transpose{len(shape) - 2}d"

    def in_torch(functional, x, filters, bias):
        by_group = filters.unflatten(-1, (options.get("groups", 1), -1))
        weights = by_group.movedim((-2, -3, -1), (0, 1, 2)).flatten(0, 1)
        return getattr(functional, name)(x, weights, bias, **options)

    return _with_bias(title, name, shape, filter_shape, options, in_torch)


def _with_bias(title, name, shape, filter_shape, options, in_torch):
    return Case(
        title,
        lambda xp, *arrays: getattr(xp.nn, name)(*arrays, **options),
        [shape, filter_shape, filter_shape[-1:]],
        channels_first(in_torch),
    )


def pool(name, shape, *sliding, **options):
    function = f"{name}{len(shape) - 2}d"
    return Case(
        f"{function} of {shape[-1]} channels",
        lambda xp, x: getattr(xp.nn, name)(x, *sliding),
        [shape],
        channels_first(lambda functional, x: getattr(functional, function)(x, *sliding, **options)),
    )


def sliding_products(xp, a, v):
    return xp.convolve(a, v), xp.correlate(a, v)


def sliding_products_in_torch(xp, a, v):
    slide = xp.nn.functional.conv1d
    return slide(a[None], v.flip(0)[None, None], padding=len(v) - 1)[0], slide(
        a[None], v[None, None]
    )[0]


CASES = [
    convolution("plain", (2, 6, 7, 4), (3, 3, 4, 8), padding=1),
    convolution("strided", (2, 9, 8, 3), (3, 2, 3, 5), stride=2, dilation=(1, 2), padding=(1, 0)),
    convolution("depthwise", (1, 6, 5, 6), (3, 3, 1, 6), groups=6),
    convolution("grouped", (2, 11, 6), (3, 3, 4), groups=2, stride=3),
    convolution("volume", (1, 3, 4, 5, 1), (2, 2, 3, 1, 2)),
    transposed("transposed", (2, 3, 4, 6), (3, 3, 3, 4), stride=2, output_padding=1, groups=2),
    pool("max_pool", (2, 7, 8, 4), 3, 2, 1),
    pool("max_pool", (2, 9, 3), 2),
    pool("avg_pool", (2, 7, 8, 3), 3, 2, 1, count_include_pad=False),
    pool("avg_pool", (1, 4, 5, 4, 4), 2),
    Case("convolve and correlate", sliding_products, [(13,), (4,)], sliding_products_in_torch),
]
