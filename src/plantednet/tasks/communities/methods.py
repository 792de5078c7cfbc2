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

METHODS = Catalogue("method", entries_in(globals(), Method), "plantednet.methods")
