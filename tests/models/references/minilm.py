"""all-MiniLM-L6-v2 as it is published, with onnxruntime's results for some sentences."""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = [
    "The cat sleeps on the warm windowsill.",
    "A kitten is napping in the sun.",
    "Interest rates rose again in the third quarter, surprising most economists.",
]
PARAGRAPH = (
    "It is a truth universally acknowledged, that a single man in possession of a good fortune, "
    "must be in want of a wife. However little known the feelings or views of such a man may be on "
    "his first entering a neighbourhood, this truth is so well fixed in the minds of the "
    "surrounding families, that he is considered as the rightful property of some one or other of "
    "their daughters."
)

folder = Path(sys.argv[1])
model = shutil.copyfile(hf_hub_download(REPOSITORY, "onnx/model.onnx"), folder / "minilm.onnx")
session = onnxruntime.InferenceSession(model)
tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))

# The tokenizer pads to 128. The sentences are cut to an odd length that still holds them all.
for name, texts, length in (("sentences", SENTENCES, 17), ("paragraph", [PARAGRAPH], 128)):
    encodings = [tokenizer.encode(text) for text in texts]
    inputs = {
        "input_ids": np.int64([encoding.ids[:length] for encoding in encodings]),
        "attention_mask": np.int64([encoding.attention_mask[:length] for encoding in encodings]),
        "token_type_ids": np.int64([encoding.type_ids[:length] for encoding in encodings]),
    }
    (states,) = session.run(None, inputs)
    np.savez(folder / f"minilm_{name}.npz", last_hidden_state=states, **inputs)
