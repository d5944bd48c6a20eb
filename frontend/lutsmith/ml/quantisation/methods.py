"""Chooses how a model becomes integers."""

import contextlib
from dataclasses import dataclass, replace

import numpy as np

from lutsmith.errors import CompileError
from lutsmith.ml.importers.imported import Imported
from lutsmith.ml.inputs.rows import as_array
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.heads import PairsHead
from lutsmith.ml.models.neighbours import Neighbours
from lutsmith.ml.models.networks import Network
from lutsmith.ml.models.pairs import Election
from lutsmith.ml.quantisation.binned_forests import binned_forest
from lutsmith.ml.quantisation.bits import Bits
from lutsmith.ml.quantisation.exact_forests import exact_forest
from lutsmith.ml.quantisation.exact_networks import exact_network, has_wide_neurons, sum_bits
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.integer_elections import IntegerElection
from lutsmith.ml.quantisation.integer_linear import precise_linear
from lutsmith.ml.quantisation.integer_neighbours import cheapest_neighbours, rounded_neighbours
from lutsmith.ml.quantisation.integer_networks import quantise_network
from lutsmith.ml.quantisation.network_search import cheapest_network
from lutsmith.ml.quantisation.quantised import Quantised
from lutsmith.ml.quantisation.stricter import stricter


@dataclass(frozen=True)
class Settings:
    bits: Bits | None
    """None gives the model's own answers."""
    clips: bool
    approximate: bool
    narrows: bool
    """Whether a narrow result is worth a few bootstraps."""


def quantise(imported: Imported, original: Original, settings: Settings) -> Quantised:
    model, bits, clips = imported.model, settings.bits, settings.clips
    if isinstance(model, Election):
        return _election(model, imported, settings)
    if isinstance(model, Neighbours):
        if bits:
            return rounded_neighbours(model, original, bits, clips)
        return cheapest_neighbours(model, original, clips)
    original = stricter(imported, original)
    if isinstance(model, Forest):
        if bits:
            return binned_forest(model, original.features, bits, original.classifies)
        _check_branches(imported, original)
        return exact_forest(model, original, clips)
    if bits:
        return quantise_network(
            model,
            as_array(original.features),
            bits,
            original.classifies,
            clips,
            settings.approximate,
        )
    return _faithful_network(model, imported, original, settings)


def _faithful_network(
    model: Network, imported: Imported, original: Original, settings: Settings
) -> Quantised:
    """On its own grids if it has any, unless they are so fine that coarser ones serve as well."""

    def search() -> Quantised:
        clips, narrows = settings.clips, settings.narrows
        if model.layers:
            return cheapest_network(model, original, clips, settings.approximate, narrows)
        return precise_linear(model, original, clips, narrows)

    values = imported.feature_values
    if values is None or not (exact := exact_network(model, values, original)):
        return search()
    if has_wide_neurons(exact):
        with contextlib.suppress(CompileError):
            return min(exact, search(), key=lambda each: sum_bits(each, original.features))
    return exact


def _election(model: Election, imported: Imported, settings: Settings) -> Quantised:
    head = PairsHead(None, imported.head.classes, breaks_ties=model.breaks_ties)
    imported = replace(imported, model=model.pairs, head=head)
    pairs = quantise(imported, Original(imported, as_label=True), settings)
    election = IntegerElection(pairs.model, model.classes, model.breaks_ties)
    return replace(pairs, model=election, scales=np.ones(model.classes))


def _check_branches(imported: Imported, original: Original) -> None:
    """Another version of a transformer may round otherwise than the client's steps do."""
    differs = imported.model.scores(imported.client_features) != original.scores
    if (rows := np.flatnonzero(differs.any(axis=1))).size:
        raise CompileError(
            "the client cannot repeat this pipeline's preprocessing to the last bit,"
            f" so calibration row {rows[0]} would take another branch",
            "apply the transformers yourself and compile the trees alone, or give bits",
        )
