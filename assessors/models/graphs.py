"""Running a stored ONNX graph."""

from pathlib import Path
from typing import Any

from recordings.errors import DownwindError


def open_graph(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the graphs are small, and batch work already uses every core
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise DownwindError(f"{path} does not load ({error}). Train the model again, or delete its folder.") from error
