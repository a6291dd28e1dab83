"""examples/chat.py on a tiny random Llama, against `transformers`."""

import numpy as np
import pytest
from check_chat import CONFIG, EXPECTED, PROMPT, TOKENS, example, generate, greedy_logits, load

import pykernels as pk

SIZES = {"context": 80, "chunk": 16}


@pytest.fixture(scope="module")
def model():
    return load(**SIZES)


def test_logits(model):
    logits = greedy_logits(model, PROMPT, len(TOKENS))
    np.testing.assert_allclose(logits, EXPECTED["logits"], rtol=0, atol=1e-3)
    assert logits.argmax(1).tolist() == TOKENS
    assert model.feed.why_not_replayed() is model.step.why_not_replayed() is None


@pytest.mark.parametrize("known", [11, 12, 13])
def test_greedy_tokens_after_prompts_that_end_anywhere_in_a_chunk(model, known):
    assert generate(model, PROMPT + TOKENS[:known], 4) == TOKENS[known : known + 4]


def test_each_read_starts_before_the_next_step_and_ends_after_it(model, monkeypatch):
    def step(*arguments):
        events.append("step")
        return plain_step(*arguments)

    async def read(array):
        events.append("start")
        value = await plain_read(array)
        events.append("end")
        return value

    events, plain_step, plain_read = [], model.step, pk.Array.numpy_async
    monkeypatch.setattr(model, "step", step)
    monkeypatch.setattr(pk.Array, "numpy_async", read)
    generate(model, [5], 4)
    assert events == ["step", *["start", "step", "end"] * 3, "start", "end"]


def test_a_reply_stops_at_the_last_token(model, monkeypatch):
    monkeypatch.setitem(CONFIG, "eos_token_id", TOKENS[3])
    assert generate(model, PROMPT, 32) == TOKENS[:3]


def test_a_full_cache_ends_the_reply_and_refuses_a_longer_prompt(model):
    assert len(generate(model, [5] * 78, 32)) == 3
    with pytest.raises(ValueError, match="holds 1 to 80 tokens, not 81"):
        generate(model, [5] * 81, 1)


def test_another_architecture_is_refused(model):
    with pytest.raises(ValueError, match="tied embeddings"):
        example.Llama(CONFIG, model.weights | {"lm_head.weight": pk.zeros(1)})


def test_four_bits_stay_near_sixteen(model):
    small, exact = (greedy_logits(each, PROMPT[:1], 1) for each in (load(4, **SIZES), model))
    assert 0.8 < np.corrcoef(small, exact)[0, 1] < 0.9999
