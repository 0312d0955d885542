"""The public recordings of real people, as flights. A `workload` label says what each stretch was."""

import csv
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
from harness import data_folder

import downwind
from recordings.flight import Flight, describe
from recordings.manifest import Origin
from recordings.marks import Label
from recordings.streams import Stream


def rows(path):
    with (data_folder() / "physio" / path).open() as file:
        return list(csv.DictReader(file))


def made(name, pilot, streams, labels=()):
    return Flight(describe(Origin(pilot, "public", None), streams, name), streams, labels)


def labelled(flight, pilot, name, *labels):
    return made(name, pilot, dict(flight.streams), [Label(*label) for label in labels])


def eegmat():
    """Pairs of a flight and its baseline. The first minute of rest is the baseline, and is never scored."""
    for path in sorted((data_folder() / "physio/eegmat-arithmetic").glob("*_rest.edf")):
        pilot = f"eegmat-{path.stem[7:9]}"
        rest, task = downwind.open(path), downwind.open(str(path).replace("_rest", "_task"))
        rest = labelled(rest, pilot, f"{pilot}-rest", ("rest", "rest", 0, 60), ("workload", "ordinary", 60, 1e3))
        yield rest, rest
        yield labelled(task, pilot, f"{pilot}-task", ("workload", "raised", 0, 1e3)), rest


def gudb(conditions=("sitting", "maths")):
    peaks = {}
    for row in rows("gudb-beats/r_peaks.csv"):
        peaks.setdefault((f"gudb-{row['subject']}", row["condition"]), []).append(int(row["sample"]) / 250)

    def strap(pilot, condition, *labels):
        time_s = np.array(peaks[pilot, condition])
        beats = Stream.from_columns("beats", time_s[1:], {"interval_ms": np.diff(time_s) * 1e3})
        return made(f"{pilot}-{condition}", pilot, {"beats": beats}, [Label(*label) for label in labels])

    for pilot, condition in (key for key in peaks if key[1] in conditions):
        rest = strap(pilot, "sitting", ("rest", "rest", 0, 60), ("workload", "ordinary", 60, 1e3))
        yield rest if condition == "sitting" else strap(pilot, condition, ("workload", "raised", 0, 1e3)), rest


def stress_predict():
    """The first rest is the baseline, since the "baseline" phase was spent on questionnaires."""
    phases = {}
    for row in rows("stress-predict-e4/phases.csv"):
        phases.setdefault(row["subject"], {})[row["phase"]] = (float(row["start_s"]), float(row["end_s"]))
    for subject, at in phases.items():
        flight = labelled(
            downwind.open(data_folder() / f"physio/stress-predict-e4/{subject}.zip"),
            f"e4-{subject}",
            f"e4-{subject}",
            ("rest", "rest", *at["rest1"]),
            *(("workload", "raised", *at[phase]) for phase in ("stroop", "interview")),
            *(("workload", "ordinary", *at[phase]) for phase in ("rest2", "rest3")),
        )
        yield flight, flight


def dlr(path, pilot=None):
    ecg = pq.read_table(path, columns=["ecg_mv"])["ecg_mv"].to_numpy()
    return made(path.stem, pilot, {"ecg": Stream.from_columns("ecg", np.arange(len(ecg)) / 300, {"II": ecg})})


def only(flight, kinds):
    streams = {name: stream for name, stream in flight.streams.items() if stream.kind in kinds}
    return replace(made(flight.id.partition("-")[2], flight.pilot, streams), labels=flight.labels)
