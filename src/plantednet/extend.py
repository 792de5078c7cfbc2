"""What another package needs to add a model or a method. docs/plug-ins.md shows how."""

from plantednet.models.definition import Recipe, model
from plantednet.references import Reference
from plantednet.runtime.options import option
from plantednet.tasks.method import method

__all__ = ["Recipe", "Reference", "method", "model", "option"]
