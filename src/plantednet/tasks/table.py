"""The tasks."""

from plantednet.runtime.catalogue import Catalogue
from plantednet.tasks.communities.task import COMMUNITIES
from plantednet.tasks.links.task import LINKS

TASKS = Catalogue("task", [COMMUNITIES, LINKS])
