import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DOWNWIND_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("DOWNWIND_TEST_DATA")
    if not folder:
        pytest.skip("DOWNWIND_TEST_DATA does not name a folder of real recordings (see docs/development.md)")
    return Path(folder)
