"""Saves tiny language models into a folder, each beside what PyTorch returns. Needs transformers.

usage: python save_transformers.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from torch.utils import _pytree as pytree

import fxsleuth

PROMPT = torch.tensor([[5, 9, 2, 7]])


def cached(cache):
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def expect(path, tensors):
    np.savez(path.with_suffix(".npz"), *(tensor.detach().numpy() for tensor in tensors))


def record_decode_step(model, module, condition):
    with fxsleuth.record_inputs(module, condition=condition) as step:
        model.generate(PROMPT, max_new_tokens=3, min_new_tokens=3, do_sample=False)
    return step


def save_decode_step(model, path):
    step = record_decode_step(model, model, lambda call: call["input_ids"].shape[1] == 1)
    assert step.kwargs["past_key_values"].get_seq_length() == PROMPT.shape[1]
    fxsleuth.save(model, step.args, step.kwargs, path=path)
    output = model(*step.args, **step.kwargs)
    assert output.past_key_values.get_seq_length() == PROMPT.shape[1] + 1
    expect(path, [output.logits, *cached(output.past_key_values)])


def save_prefill(model, path):
    step = record_decode_step(model, model, None)
    fxsleuth.save(model, step.args, step.kwargs, path=path)
    output = model(*step.args, **step.kwargs)
    expect(path, [output.logits, *cached(output.past_key_values)])


def save_layer(model, path):
    layer = model.model.layers[1]
    step = record_decode_step(model, layer, lambda call: call["hidden_states"].shape[1] == 1)
    fxsleuth.save(layer, step.args, step.kwargs, path=path)
    output = layer(*step.args, **step.kwargs)
    expect(path, [output, *cached(step.kwargs["past_key_values"])[2:]])


def save_model_output(model, folder):
    program = torch.export.export(model, (PROMPT,), {"use_cache": False})
    torch.export.save(program, folder / "torch_save.pt2")
    fxsleuth.save(program, path=folder / "program.pt2")
    for name in ("torch_save", "program"):
        expect(folder / name, [model(PROMPT).logits])


def main(folder):
    torch.manual_seed(0)
    common = {"vocab_size": 32, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    common |= {"bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
    llama_config = transformers.LlamaConfig(intermediate_size=24, num_key_value_heads=1, **common)
    llama = transformers.LlamaForCausalLM(llama_config).eval()
    gpt2 = transformers.GPT2LMHeadModel(transformers.GPT2Config(**common)).eval()
    registered = set(pytree.SUPPORTED_NODES)
    save_decode_step(llama, folder / "llama_decode.pt2")
    save_decode_step(gpt2, folder / "gpt2_decode.pt2")
    save_prefill(llama, folder / "llama_prefill.pt2")
    save_layer(llama, folder / "llama_layer.pt2")
    assert not any("Cache" in cls.__name__ for cls in set(pytree.SUPPORTED_NODES) - registered)
    save_model_output(llama, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
