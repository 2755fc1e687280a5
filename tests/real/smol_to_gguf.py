"""Downloads Hugging Face's SmolLM2-135M-Instruct (Apache 2.0), and writes it as a GGUF file.

It is run in an environment of its own, by llama.py.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert(target):
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    vocabulary, added = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    settings = {
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "block_count": config["num_hidden_layers"],
        "head_count": heads["q_proj"],
        "head_count_kv": heads["k_proj"],
        "layer_norm_rms_eps": config["rms_norm_eps"],
        "rope_freq_base": config["rope_theta"],
        "rope_dimension_count": config["hidden_size"] // heads["q_proj"],
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
        "token_list": sorted(vocabulary, key=vocabulary.get),
        "token_types": [3 if id_ in added else 1 for id_ in range(len(vocabulary))],
        "token_merges": [
            m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]
        ],
        "bos_token_id": 1,
        "eos_token_id": 2,
        "add_bos_token": False,
        "chat_template": chat["chat_template"],
    }
    writer = gguf.GGUFWriter(target, "llama")
    for name, value in settings.items():
        getattr(writer, f"add_{name}")(value)

    data = (folder / "model.safetensors").read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, about in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = (start + offset for offset in about["data_offsets"])
            halves = np.frombuffer(data[first:last], np.uint16)  # BF16 is the top of a float32
            tensor = (halves.astype(np.uint32) << 16).view(np.float32).reshape(about["shape"])
            if count := heads.get(
                name.split(".")[-2]
            ):  # llama.cpp pairs rotary dimensions its own way
                tensor = (
                    tensor.reshape(count, 2, -1, tensor.shape[1])
                    .swapaxes(1, 2)
                    .reshape(tensor.shape)
                )
            tensor = tensor.astype(np.float16 if tensor.ndim == 2 else np.float32)
            writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
