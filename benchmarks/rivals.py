"""Methods that were tried against the shipped ones. Other processes import them from here."""

from assessors.difficulty.training import DifficultyTask
from assessors.models.learning import Recipe
from assessors.models.task import taught


class WorkloadNetwork(DifficultyTask):
    classes = ("ordinary", "raised")
    recipe = Recipe(epochs=25, rate=6e-4, decay=0.05)
    window_s = 20.0

    def truth(self, flight):
        return taught(flight, "workload")
