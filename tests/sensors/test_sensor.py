import subprocess
import sys

import numpy as np
import pytest

import downwind
from recordings import extras
from recordings.errors import DownwindError
from simlink.recording.take import Take
from tests.recording.helpers import ORIGIN
from workflows.sensors import running_rig


def test_units_are_converted_once_at_the_boundary():
    with running_rig() as rig, Take(ORIGIN, patient=False, rig=rig) as take:
        with downwind.Sensor("eda", "wrist", unit="kOhm") as eda:
            eda.push([100, 200])
        with downwind.Sensor("head", ["yaw_deg", "x_mm"], unit=["rad", "m"]) as head:
            head.push([np.pi, 0.01])
    np.testing.assert_allclose(take.flight.streams["eda"]["wrist"], [10, 5])
    np.testing.assert_allclose(take.flight.streams["head"].values, [[180, 10]], rtol=1e-6)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: downwind.Sensor("ekg", ["a"]), "can't publish 'ekg'. Did you mean"),
        (lambda _: downwind.Sensor("gaze", ["x"]), "no channel 'x'"),
        (lambda _: downwind.Sensor("ecg", ["a"], unit="ft"), "not a unit"),
        (lambda _: downwind.Sensor("ecg", ["a", "a"]), "name of its own"),
        (lambda _: downwind.Sensor("ecg", ["a"], -1), "rate of -1"),
        (lambda sensor: sensor.push([1, 2, 3]), "has 2 channels"),
        (lambda sensor: sensor.push(["a", "b"]), "must be numbers"),
        (lambda sensor: sensor.push([1, 2], time_s=1.8e9), "clock=time.time"),
        (lambda sensor: sensor.flush(0.01), "No recorder has confirmed"),
    ],
)
def test_a_mistake_says_how_to_put_it_right(mistake, message):
    with downwind.Sensor("ecg", ["a", "b"], 100) as sensor, pytest.raises(DownwindError, match=message):
        mistake(sensor)


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pylsl", None)
    with pytest.raises(DownwindError, match=r'-m pip install .*\[sensors\]"$'):
        extras.require("pylsl", "An LSL stream")


def test_the_way_in_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "downwind", "sensor", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "heart-rate" in done.stdout
    assert not {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & {"numpy", "pyarrow", "zmq"}
