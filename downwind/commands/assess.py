"""The command that prints results."""

from downwind.commands.shared import AsJson, Baseline, FlightName, Standard, show_results
from workflows.logbook import open_flight


def assess(flight: FlightName, baseline: Baseline = None, standard: Standard = None, as_json: AsJson = False) -> None:
    """Print a flight's grade and findings."""
    show_results(open_flight(flight), as_json=as_json, interactive=False, standard=standard, baseline=baseline)
