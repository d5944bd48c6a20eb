"""A model whose first layers run on the client."""

from dataclasses import dataclass
from typing import Any

from sklearn.utils.metaestimators import available_if

from lutsmith.base.numeric import Array
from lutsmith.circuits.extras import requires_extra


@dataclass(frozen=True)
class Hybrid:
    """A model in two parts, for `compile`: `server` predicts from what `client` makes of a row.

    `client` is a PyTorch module or an ONNX model, with any operators. It runs before encryption,
    so **the client's file holds its weights**. `server` is any model that `compile` takes.
    `Hybrid(model[:2], model[2:])` cuts an `nn.Sequential`.
    """

    client: Any
    server: Any

    def transform(self, rows: Any) -> Array:
        """What the client makes of these rows, with one flat line for each."""
        with requires_extra("ml"):
            from lutsmith.ml.importers.client_graphs import import_client

        outputs = import_client(self.client, rows).outputs
        return outputs.reshape(len(outputs), -1)

    @available_if(lambda self: hasattr(self.server, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, rows: Any) -> Any:
        """The probabilities of the two parts as they are, without compiling."""
        return self.server.predict_proba(self.transform(rows))
