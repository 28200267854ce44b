"""ONNX Runtime sessions for the bundled networks."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


@cache
def load_session(path: Path) -> InferenceSession:
    return create_session(path)


def create_session(model: Path | bytes) -> InferenceSession:
    """Return a single-threaded session for `model`; parallelism uses processes."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
