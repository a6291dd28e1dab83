"""pk.signal. PyTorch has no recursive filter, so there it is a loop."""

from ..case import Case, complex_noise


def in_a_loop(b, a):
    def call(xp, x, state):
        outputs, state = [], list(state.unbind(-1))
        for sample in x.unbind(-1):
            outputs.append(y := b[0] * sample + state[0])
            state = [b[k] * sample - a[k] * y + z for k, z in enumerate([*state[1:], 0], 1)]
        return xp.stack(outputs, -1), xp.stack(state, -1)

    return call


def filtered(name, b, a, inputs):
    return Case(
        name, lambda xp, x, zi: xp.signal.lfilter(b, a, x, zi=zi), inputs, in_a_loop(b, a), 1
    )


CASES = [
    filtered("lfilter", [0.5, 0.3, -0.2], [1, -1.8, 0.97], [(2, 141), (2, 2)]),
    filtered("complex lfilter", [1, 2j], [1, 0.3 - 0.9j], [complex_noise(37), complex_noise(1, 1)]),
]
