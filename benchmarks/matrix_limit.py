"""How fast this machine multiplies large matrices on ONNX Runtime: the most that an engine on it could reach."""

import time

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from factrail.models.onnx.runtime import import_onnxruntime

SIZE = 2048
ROUNDS = 10


def operations_a_second(kind, threads):
    """The best of a few rounds, for `kind` fp32 or int8."""
    onnxruntime = import_onnxruntime()
    operator, left, right, result = {
        "fp32": ("MatMul", np.float32, np.float32, TensorProto.FLOAT),
        "int8": ("MatMulInteger", np.uint8, np.int8, TensorProto.INT32),
    }[kind]
    rows, weights = (np.random.default_rng(0).integers(0, 60, (SIZE, SIZE)).astype(each) for each in (left, right))
    graph = helper.make_graph(
        [helper.make_node(operator, ["rows", "weights"], ["product"])],
        kind,
        [helper.make_tensor_value_info("rows", helper.np_dtype_to_tensor_dtype(rows.dtype), rows.shape)],
        [helper.make_tensor_value_info("product", result, None)],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    seconds = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        session.run(None, {"rows": rows})
        seconds.append(time.perf_counter() - started)
    return 2 * SIZE**3 / min(seconds)
