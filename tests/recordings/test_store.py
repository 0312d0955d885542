import json
import os

import numpy as np
import pytest

from recordings import logbook, store
from recordings.errors import DownwindError
from recordings.importers import read_log
from recordings.marks import Label, LabelChange, labels_from
from recordings.store import open_sealed, seal


def test_a_sealed_flight_reads_back_whole(demo_flight):
    copy = seal(demo_flight)
    assert copy.folder != demo_flight.folder
    assert (copy.labels, copy.events, copy.manifest) == (demo_flight.labels, demo_flight.events, demo_flight.manifest)
    np.testing.assert_array_equal(copy.streams["aircraft"].values, demo_flight.streams["aircraft"].values)
    assert copy.streams["aircraft"].simulated


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_a_flight(log, home):
    seal(read_log(log))
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home, *home.rglob("*")))


def test_a_failed_seal_leaves_nothing(log, home, monkeypatch):
    def full_disk(stream):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(store, "_parquet", full_disk)
    with pytest.raises(OSError, match="No space"):
        seal(read_log(log))
    assert list((home / "flights").iterdir()) == []


def test_a_flipped_bit_is_caught(log):
    path = seal(read_log(log)).folder / "aircraft.parquet"
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)
    with pytest.raises(DownwindError, match=r"aircraft\.parquet is damaged"):
        open_sealed(path.parent).streams["aircraft"]


def test_a_newer_format_is_refused_and_hides_no_other_flight(log, demo_flight):
    seal(demo_flight)
    manifest = seal(read_log(log)).folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 2}))
    listing = logbook.list_flights()
    assert [flight.id for flight in listing.flights] == [demo_flight.id]
    assert "Upgrade Downwind" in listing.unreadable[0]


def test_a_flight_is_found_by_either_end_of_its_id(log, demo_flight):
    first, second = seal(read_log(log)), seal(demo_flight)
    assert logbook.find(first.id[-6:]) == logbook.find(first.id[:8]) == first.folder
    assert logbook.find("last") == second.folder
    with pytest.raises(DownwindError, match="fits 2 flights"):
        logbook.find("20")
    with pytest.raises(DownwindError, match="no flight"):
        logbook.find("../flights")


def test_label_changes_become_spans():
    changes = [LabelChange("leg", -1, "base"), LabelChange("lapse", 2, "airspeed"), LabelChange("lapse", 3, None)]
    assert labels_from([*changes, LabelChange("leg", 5, "final")], 9) == (
        Label("leg", "base", 0, 5),
        Label("lapse", "airspeed", 2, 3),
        Label("leg", "final", 5, 9),
    )
