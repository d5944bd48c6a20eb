"""A small convolutional network, in ONNX, reads an encrypted digit.

To need no deep-learning library, its filters are the principal components of the images' patches,
and only its last layer is trained. A PyTorch module could take the place of `model`.
"""

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from lutsmith import ml

GRAPH = """
<ir_version: 8, opset_import: ["": 17]>
digits (float[N, 1, 8, 8] image) => (float[N, 10] chances) {
    sums = Conv <strides = [2, 2]> (image, filters, shifts)
    maps = Relu(sums)
    features = Flatten(maps)
    scores = Gemm <transB = 1> (features, weights, bias)
    chances = Softmax(scores)
}
"""


def train(images: np.ndarray, targets: np.ndarray) -> onnx.ModelProto:
    patches = sliding_window_view(images[:, 0], (4, 4), (1, 2))[:, ::2, ::2].reshape(-1, 9, 16)
    filters = PCA(6).fit(patches.reshape(-1, 16)).components_
    shifts = np.full(len(filters), 0.5)
    maps = np.maximum(patches @ filters.T + shifts, 0).swapaxes(1, 2)
    last = LogisticRegression(max_iter=1000).fit(maps.reshape(len(images), -1), targets)
    parameters = {
        "filters": filters.reshape(-1, 1, 4, 4),
        "shifts": shifts,
        "weights": last.coef_,
        "bias": last.intercept_,
    }
    model = onnx.parser.parse_model(GRAPH)
    for name, values in parameters.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype("f"), name))
    return model


data = load_digits()
rows, held_rows, targets, held_targets = train_test_split(
    data.images[:, None] / 16, data.target, random_state=0
)
model = train(rows, targets)
private = ml.compile(model, rows, bits=5, approximate=True)

if __name__ == "__main__":
    print(f"accuracy quantised: {private.score(held_rows, held_targets):.3f}")
    print("encrypted:", *private.predict(held_rows[:1], fhe="execute").argmax(axis=1))
