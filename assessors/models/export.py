"""From a torch network to an ONNX graph that is known to give the same answers."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from assessors.models.graphs import open_graph

SMALLEST_HALVED = 64  # values; smaller tensors are shapes and constants, which must stay exact
TOLERANCE = 0.02  # of an output's range, which half-precision weights stay well within


def export_network(
    network: torch.nn.Module, inputs: Mapping[str, torch.Tensor], path: Path, *, together: bool = False
) -> None:
    """`inputs` are two or more real examples, by the names of `forward`'s arguments; or `together`, as its only one."""
    network = network.cpu().eval()
    shapes = {name: {0: torch.export.Dim.DYNAMIC} for name in inputs}
    given, free = ({"inputs": dict(inputs)}, {"inputs": shapes}) if together else (dict(inputs), shapes)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's are about its own internals
        program = torch.onnx.export(network, kwargs=given, input_names=list(inputs), dynamic_shapes=free, verbose=False)
    assert program
    graph = program.model_proto
    _halve_weights(graph)
    _drop_source_notes(graph)
    onnx.save(graph, path)

    with torch.no_grad():
        expected = network(**given)
    outputs = open_graph(path).run(None, {name: tensor.numpy() for name, tensor in inputs.items()})
    for ours, theirs in zip(outputs, expected if isinstance(expected, tuple) else (expected,), strict=True):
        error = float(np.abs(ours - theirs.numpy()).max() / max(float(np.ptp(theirs.numpy())), 1e-6))
        if not error <= TOLERANCE:
            raise RuntimeError(f"{path.name} differs from its network by {error:.1%} of the output's range")


def _halve_weights(model: onnx.ModelProto) -> None:
    """Stored in half precision, and widened again when the graph is loaded."""
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and np.prod(weight.dims) >= SMALLEST_HALVED:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))


def _drop_source_notes(model: onnx.ModelProto) -> None:
    """The exporter notes the file and line behind each node, which would give away the trainer's folders."""
    graph = model.graph
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # type: ignore[attr-defined]
        part.ClearField("doc_string")  # type: ignore[attr-defined]
