"""Run a pretrained model on the processor: arrays in, its last layer out."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import signature

import numpy as np

from pipelines.errors import InputError
from pipelines.inputs.pretrained.source import Source, first_line

Network = Callable[[Mapping[str, np.ndarray]], np.ndarray]
LOCAL_AND_SAFE = {"local_files_only": True, "trust_remote_code": False}


@contextmanager
def running(source: Source) -> Iterator[Network]:
    """A model that does not suit the input fails in as many ways as there are models."""
    try:
        yield _onnx(source) if source.weights[0].suffix == ".onnx" else _torch(source)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        model = source.model
        raise InputError(
            f"The model {model.name!r} cannot embed {model.embeds}: {first_line(error)}"
        ) from error


def _torch(source: Source) -> Network:
    import torch
    from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # Half precision is twice as fast where the processor has it, and many times slower elsewhere.
    precision = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    model, loading = AutoModel.from_pretrained(
        source.folder, dtype=precision, use_safetensors=True, output_loading_info=True, **LOCAL_AND_SAFE
    )
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    if random := [key for key in loading["missing_keys"] if not {"pooler", "decoder"} & set(key.split("."))]:
        raise ValueError(f"its weights lack {min(random)}.")
    model = getattr(model, "vision_model" if source.model.embeds == "images" else "text_model", model)
    accepted = signature(model.forward).parameters

    def run(inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        tensors = {name: torch.from_numpy(array) for name, array in inputs.items() if name in accepted}
        if not tensors:
            raise ValueError("it is made for another kind of input.")
        tensors = {
            name: each.to(precision) if each.is_floating_point() else each for name, each in tensors.items()
        }
        with torch.inference_mode():
            return model(**tensors).last_hidden_state.float().numpy()

    return run


def _onnx(source: Source) -> Network:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(source.weights[0], providers=["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]

    def run(inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        return session.run(None, {name: inputs[name] for name in names if name in inputs})[0]

    return run
