"""The files that there are to choose from, and to start one's own from."""

from collections.abc import Callable
from dataclasses import dataclass

from recordings.errors import DownwindError
from scenarios import aircraft, plan, scenario
from scenarios.files import available, locate, read_toml


@dataclass(frozen=True)
class Catalogue:
    folder: str
    what: str
    title_of: Callable[[str], str]

    def titles(self) -> dict[str, str]:
        """By name. A file that does not load has what is wrong with it for a title."""
        titles = {}
        for name in available(self.folder):
            try:
                titles[name] = self.title_of(name)
            except DownwindError as error:
                titles[name] = str(error)
        return titles

    def content(self, name: str) -> bytes:
        return locate(name, self.folder, self.what).read_bytes()


LESSONS = Catalogue(scenario.FOLDER, "scenario", lambda name: scenario.load_scenario(name).title)
PROFILES = Catalogue(aircraft.FOLDER, "aircraft profile", lambda name: aircraft.load_profile(name).name)
PLANS = Catalogue(
    plan.FOLDER, "study plan", lambda name: read_toml(locate(name, plan.FOLDER, "study plan"), plan.Plan).title
)
CATALOGUES = (LESSONS, PROFILES, PLANS)
