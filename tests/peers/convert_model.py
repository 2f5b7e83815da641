"""Download a Llama-shaped model from Hugging Face and write it as GGUF, for llama.cpp.

Usage: python convert_model.py REPOSITORY OUTPUT

llama.cpp's own converter needs PyTorch, which is twenty times the size of our test model.
"""

import json
import struct
import sys
import tempfile
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download

Keys = gguf.Keys
WHOLE_NUMBERS = {
    Keys.LLM.BLOCK_COUNT: "num_hidden_layers",
    Keys.LLM.CONTEXT_LENGTH: "max_position_embeddings",
    Keys.LLM.EMBEDDING_LENGTH: "hidden_size",
    Keys.LLM.FEED_FORWARD_LENGTH: "intermediate_size",
    Keys.Attention.HEAD_COUNT: "num_attention_heads",
    Keys.Attention.HEAD_COUNT_KV: "num_key_value_heads",
    Keys.Tokenizer.BOS_ID: "bos_token_id",
    Keys.Tokenizer.EOS_ID: "eos_token_id",
}
FRACTIONS = {Keys.Rope.FREQ_BASE: "rope_theta", Keys.Attention.LAYERNORM_RMS_EPS: "rms_norm_eps"}


def write_shape(writer, config):
    for key, field in WHOLE_NUMBERS.items():
        writer.add_uint32(key.format(arch="llama"), config[field])
    for key, field in FRACTIONS.items():
        writer.add_float32(key.format(arch="llama"), config[field])


def write_tokenizer(writer, tokenizer, chat_template):
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens, kinds = [""] * len(ids), [gguf.TokenType.NORMAL] * len(ids)
    for token, number in ids.items():
        tokens[number] = token
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")  # llama.cpp's name for byte-level BPE.
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)  # The chat template puts it in.
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in merges])
    writer.add_chat_template(chat_template)


def read_safetensors(path):
    """The format is the length of a JSON index, the index, and then the tensors' bytes."""
    with path.open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        index, data = json.loads(file.read(length)), memoryview(file.read())
    for name, entry in index.items():
        if name != "__metadata__":
            stored = numpy.frombuffer(data[slice(*entry["data_offsets"])], numpy.uint8)
            values = gguf.dequantize(stored, gguf.GGMLQuantizationType[entry["dtype"]])
            yield name, values.reshape(entry["shape"])


def pair_rotary_rows(weights, head_size):
    """Within a head, Hugging Face rotates row i with row i + half. llama.cpp rotates neighbours."""
    half = head_size // 2
    order = [
        head + row + offset
        for head in range(0, len(weights), head_size)
        for row in range(half)
        for offset in (0, half)
    ]
    return weights[order]


def write_weights(writer, path, config):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, values in read_safetensors(path):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = pair_rotary_rows(values, head_size)
        # Eight bits are plenty for a matrix, and quick on a CPU. The norms stay exact.
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        new_name = f"{names[name.removesuffix('.weight')]}.weight"
        writer.add_tensor(new_name, gguf.quantize(values, kind), raw_dtype=kind)


def convert(repository, output):
    with tempfile.TemporaryDirectory(dir=output.parent) as downloads:

        def fetch(name):
            return Path(hf_hub_download(repository, name, cache_dir=downloads))

        def fetch_json(name):
            return json.loads(fetch(name).read_text(encoding="utf-8"))

        whole = Path(downloads, output.name)  # So that a broken run leaves no half of a model.
        writer, config = gguf.GGUFWriter(whole, "llama"), fetch_json("config.json")
        write_shape(writer, config)
        template = fetch_json("tokenizer_config.json")["chat_template"]
        write_tokenizer(writer, fetch_json("tokenizer.json"), template)
        write_weights(writer, fetch("model.safetensors"), config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        whole.replace(output)


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
