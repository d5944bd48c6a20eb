"""The few forms, still in floats, that every library's models are imported into.

forests     sums of decision trees
walks       many rows down many trees at once
networks    layers of neurons, and linear models
neighbours  the mean of the nearest training rows
pairs       votes on each pair of classes
combining   one model of several
heads       from raw scores to labels and probabilities
labels      moves a head's choice of label into the model
"""

from typing import TypeAlias

from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.neighbours import Neighbours
from lutsmith.ml.models.networks import Network
from lutsmith.ml.models.pairs import Election

Model: TypeAlias = Forest | Network | Neighbours | Election
