"""A Llama's files, with the logits and greedy tokens that `transformers` gives in float32.

python llama.py FOLDER               a tiny random one
python llama.py FOLDER --published   SmolLM2-135M-Instruct
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "Explain in a few sentences why the sky is blue and sunsets are red."
TINY = {
    "model_type": "llama",
    "hidden_size": 96,
    "intermediate_size": 160,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "num_hidden_layers": 2,
    "vocab_size": 200,
    "rms_norm_eps": 1e-2,
    "rope_theta": 500,
    "tie_word_embeddings": True,
    "eos_token_id": 2,
}

folder = Path(sys.argv[1], "llama")
folder.mkdir(parents=True, exist_ok=True)
if "--published" in sys.argv:
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        shutil.copyfile(hf_hub_download(REPOSITORY, name), folder / name)
    prompt = AutoTokenizer.from_pretrained(REPOSITORY).apply_chat_template(
        [{"role": "user", "content": QUESTION}], add_generation_prompt=True
    )["input_ids"]
else:
    torch.manual_seed(0)
    weights = {
        name: (torch.randn(weight.shape) * 0.2 + (weight.ndim == 1)).bfloat16()
        for name, weight in LlamaForCausalLM(LlamaConfig(**TINY)).named_parameters()
    }
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(TINY))
    prompt = torch.randint(TINY["vocab_size"], (37,)).tolist()

model = LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
reply = model.generate(
    torch.tensor([prompt]),
    attention_mask=torch.ones(1, len(prompt), dtype=torch.long),
    max_new_tokens=32,
    do_sample=False,
    output_logits=True,
    return_dict_in_generate=True,
)
tokens, logits = reply.sequences[0, len(prompt) :], torch.cat(reply.logits)
assert len(tokens) == 32
np.savez(folder / "expected.npz", question=QUESTION, prompt=prompt, tokens=tokens, logits=logits)
