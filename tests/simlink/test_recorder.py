import sqlite3
import subprocess
import sys

import numpy as np
import pytest
import zmq

from recordings.errors import DownwindError
from recordings.journal import Journal
from recordings.logbook import list_flights
from recordings.manifest import Origin
from recordings.marks import Label
from recordings.messages import Samples
from recordings.sealing import seal_journal
from simlink.recording.recorder import Recorder
from simlink.recording.source import Source
from simlink.recording.take import Take
from workflows.logbook import open_flight, recover_interrupted

ORIGIN = Origin("P07", "jsbsim", "2026-03-27T10:00:00+00:00")


def add(writer, samples):
    for number in samples:
        writer.add(100 + number / 20, [number])


def heights(source):
    return source.stream("aircraft", "aircraft", ["height_ft"], simulated=False)


def test_samples_and_marks_arrive_on_one_clock_that_starts_at_zero(home):
    with Take(ORIGIN, patient=True) as take:
        take.source.label("leg", "base", 100.0)
        add(heights(take.source), range(30000))
        take.source.event("marker", 101.5, text="[bold]")
    stream = take.flight.streams["aircraft"]
    np.testing.assert_allclose(stream.time_s, stream["height_ft"] / 20, atol=1e-9)
    assert len(stream.time_s) == 30000
    assert take.flight.labels == (Label("leg", "base", 0, take.flight.duration_s),)
    assert (take.flight.events[0].time_s, take.flight.events[0].detail) == (1.5, {"text": "[bold]"})
    assert list((home / "journals").iterdir()) == []


def test_nothing_is_lost_or_doubled_when_the_recorder_restarts():
    journal = Journal.create(ORIGIN)
    recorder = Recorder(journal)
    source = Source(recorder.address)
    writer = heights(source)
    add(writer, range(100))
    source.flush()
    recorder.stop()
    add(writer, range(100, 200))
    recorder = Recorder(journal, port=int(recorder.address.rpartition(":")[2]))
    source.flush()
    source.close()
    recorder.stop()
    assert seal_journal(journal).streams["aircraft"]["height_ft"].tolist() == list(range(200))


def test_malformed_messages_are_counted_and_harm_nothing():
    journal = Journal.create(ORIGIN)
    recorder = Recorder(journal)
    source = Source(recorder.address)
    writer = heights(source)
    source.send(Samples(0, 0, np.array([1.0]), b"short"))
    source.send(Samples(9, 0, np.array([1.0]), bytes(8)))
    source._socket.send(b"x")
    add(writer, range(50))
    source.flush()
    source.close()
    recorder.stop()
    assert recorder.refused == 3
    assert len(seal_journal(journal).streams["aircraft"].time_s) == 50


def test_an_error_in_flight_still_seals_what_was_flown():
    with pytest.raises(zmq.ZMQError), Take(ORIGIN, patient=True) as take:
        add(heights(take.source), range(43))
        raise zmq.ZMQError
    assert len(take.flight.streams["aircraft"].time_s) == 43


def test_a_failing_disk_is_reported_and_the_journal_is_kept(monkeypatch):
    def full(self, entries):
        raise sqlite3.OperationalError("database or disk is full")

    with pytest.raises(DownwindError, match="disk is full"), Take(ORIGIN, patient=True) as take:
        writer = heights(take.source)
        add(writer, range(40))
        take.source.flush()
        monkeypatch.setattr(Journal, "append", full)
        add(writer, range(40, 80))
    assert "Recovered" in recover_interrupted()[0]
    assert len(open_flight("last").streams["aircraft"].time_s) == 40


KILLED = """
import sys
from tests.simlink.test_recorder import ORIGIN, Take, add, heights
take = Take(ORIGIN, patient=True)
add(heights(take.source), range(500))
take.source.flush()
print("stored", flush=True)
sys.stdin.read()
"""


def test_a_live_journal_is_left_alone_and_a_killed_one_is_recovered(pytestconfig):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": pytestconfig.rootpath}
    with subprocess.Popen([sys.executable, "-c", KILLED], **pipes) as recording:
        assert recording.stdout.readline().strip() == b"stored"
        assert recover_interrupted() == []
        recording.kill()
    assert len(recover_interrupted()) == 1
    (manifest,) = list_flights().flights
    assert manifest.streams["aircraft"].samples == 500
    assert "cut short" in manifest.origin.remarks[0]
