"""The table of link predictors: a line for each, in the order in which experiments run them."""

# isort: off

from plantednet.runtime.catalogue import Catalogue, entries_in
from plantednet.tasks.method import Method

from plantednet.tasks.links.predictors import common_neighbours as common_neighbours
from plantednet.tasks.links.predictors import jaccard as jaccard
from plantednet.tasks.links.predictors import adamic_adar as adamic_adar
from plantednet.tasks.links.predictors import resource_allocation as resource_allocation
from plantednet.tasks.links.predictors import cra as cra
from plantednet.tasks.links.predictors import structural_perturbation as structural_perturbation
from plantednet.tasks.links.predictors import hyperbolic_distance as hyperbolic_distance

PREDICTORS = Catalogue("predictor", entries_in(globals(), Method), "plantednet.predictors")
