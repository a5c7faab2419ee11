"""Turning text into a vector with an ONNX sentence-embedding model. Needs the `semantic` extra."""

import os
from functools import cache

# Its official builds report to their maker, unless they are told not to before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # starting more takes longer than the work

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from aletheia.store.semantic.choice import CLS_MARK, GRAPH, TOKENIZER

Vector = NDArray[numpy.float32]

_TOKENS_FROM_EACH_END = 64
_ONLY_FATAL_MESSAGES = 4
# The weights are used where they lie in the file. Copying them takes longer than many queries.
_IN_PLACE = (
    "session.use_memory_mapped_ort_model",
    "session.use_ort_model_bytes_for_initializers",
    "session.disable_prepacking",
)


class Encoder:
    """A model that `optimise` has prepared, ready to run on one thread."""

    def __init__(self, folder: str) -> None:
        options = _options(onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL)
        for setting in _IN_PLACE:
            options.add_session_config_entry(setting, "1")
        self._session = _open(os.path.join(folder, GRAPH), options)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._pooled = slice(1 if folder.endswith(CLS_MARK) else None)
        self._tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER)).compile()

    def vector(self, *wordings: str) -> Vector:
        """Return the mean direction of one or more wordings of a thing, at length 1."""
        return _unit(numpy.sum([self._embed(text) for text in wordings], axis=0))

    def _embed(self, text: str) -> Vector:
        """Embed one text alone: a quantised model's output depends on the rest of its batch."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=None).ids
        del tokens[_TOKENS_FROM_EACH_END:-_TOKENS_FROM_EACH_END]
        ids = numpy.array([tokens], dtype=numpy.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.zeros_like(ids),
        }
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
        [token_vectors] = outputs[0]
        return _unit(numpy.atleast_2d(token_vectors)[self._pooled].mean(axis=0))


encoder_in = cache(Encoder)  # a long-lived process loads a folder's model only once


def optimise(onnx_file: str, folder: str) -> None:
    """Save the graph in the form that loads quickest, so that no prompt pays for optimising it."""
    # The highest level would tie the file to this processor.
    options = _options(onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)
    options.optimized_model_filepath = os.path.join(folder, GRAPH)
    _open(onnx_file, options)


def _options(level: onnxruntime.GraphOptimizationLevel) -> onnxruntime.SessionOptions:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL_MESSAGES
    return options


def _open(file: str, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    providers = ["CPUExecutionProvider"]
    # Its fallback would print to standard output, which is the hook's and the server's channel.
    return onnxruntime.InferenceSession(file, options, providers, enable_fallback=False)


def _unit(vector: Vector) -> Vector:
    return (vector / numpy.linalg.norm(vector)).astype(numpy.float32)
