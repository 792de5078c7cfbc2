"""The one table of models, for Python, the commands and experiments. A model is one line here."""

from plantednet.models.definition import Model
from plantednet.runtime.catalogue import Catalogue, entries_in

# isort: off
from plantednet.models.hyperbolic.model import npso as npso
from plantednet.models.hyperbolic.model import pso as pso
from plantednet.models.hyperbolic.model import gpa as gpa
from plantednet.models.lfr.model import lfr as lfr
from plantednet.models.classic import girvan_newman as girvan_newman
from plantednet.models.classic import configuration as configuration
from plantednet.models.classic import barabasi_albert as barabasi_albert
from plantednet.models.classic import evolutionary as evolutionary

# isort: on

MODELS = Catalogue("model", entries_in(globals(), Model), "plantednet.models")


def get_model(name: object) -> Model:
    """The model of that name, in which dashes may stand for underscores."""
    return MODELS[str(name).replace("-", "_")]
