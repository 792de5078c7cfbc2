"""The table of methods of detection: a line for each, in the order that experiments use."""

# isort: off

from plantednet.runtime.catalogue import Catalogue, entries_in
from plantednet.tasks.method import Method

from plantednet.tasks.communities.multilevel.methods import louvain as louvain
from plantednet.tasks.communities.multilevel.methods import leiden as leiden
from plantednet.tasks.communities.igraph_methods import infomap as infomap
from plantednet.tasks.communities.igraph_methods import walktrap as walktrap
from plantednet.tasks.communities.igraph_methods import fast_greedy as fast_greedy
from plantednet.tasks.communities.igraph_methods import label_propagation as label_propagation
from plantednet.tasks.communities.bethe_hessian import spectral as spectral
from plantednet.tasks.communities.igraph_baselines import leading_eigenvector as leading_eigenvector
from plantednet.tasks.communities.igraph_baselines import spinglass as spinglass
from plantednet.tasks.communities.igraph_baselines import edge_betweenness as edge_betweenness
from plantednet.tasks.communities.igraph_baselines import fluid as fluid
from plantednet.tasks.communities.speaker_listener import slpa as slpa
from plantednet.tasks.communities.block_model import sbm as sbm

METHODS = Catalogue("method", entries_in(globals(), Method), "plantednet.methods")
