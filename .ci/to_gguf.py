"""to_gguf.py REPOSITORY FILE: a SmolLM2 model from its publisher, in llama.cpp's format.

llama.cpp's own converter is not in its conda-forge package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

folder = Path(snapshot_download(sys.argv[1], allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
config, tokenizer = (json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(sys.argv[2], "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(shared_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(vocabulary)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in vocabulary])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in load_file(folder / "model.safetensors").items():
    if groups := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows of a head; Transformers rotates its two halves.
        tensor = tensor.reshape(groups, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    tensor = tensor.astype("float32")
    kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim > 1 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(tensor, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
