"""The denoiser, the beat detector and the gaze events, each beside its peers.

python benchmarks/signals.py [denoiser] [beats] [gaze]      needs scikit-image, neurokit2 and remodnav
"""

import csv
import gzip
import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import pywt
from harness import best_s, data_folder

import downwind
from downwind import signals

TARGETS_DB = {
    ("benchmark", 1): 13.0, ("benchmark", 4): 16.0, ("benchmark", 10): 21.8, ("benchmark", 12): 23.5,
    ("Blocks", 10): 17.8, ("Bumps", 10): 18.4, ("HeaviSine", 10): 23.3, ("Doppler", 10): 21.5, ("ECG", 10): 17.8,
}  # fmt: skip


def clean_signals(name):
    if name == "benchmark":
        t = np.arange(512) / 1000
        return [2 * np.sin(2 * np.pi * 10 * t + np.cos(2 * np.pi * 5 * t))] * 200
    if name == "ECG":
        from sleepecg import get_toy_ecg

        return [x - x.mean() for x in get_toy_ecg()[0][: 20 * 2048].reshape(20, 2048)] * 2
    wave = pywt.data.demo_signal(name, 2048)
    return [wave - wave.mean()] * 40


def output_snr_db(method, name, input_db):
    random, ratios = np.random.default_rng(1), []
    for clean in clean_signals(name):
        noisy = clean + random.normal(size=len(clean)) * np.sqrt(np.mean(clean**2) / 10 ** (input_db / 10))
        ratios.append(np.mean(clean**2) / np.mean((method(noisy) - clean) ** 2))
    return np.mean(10 * np.log10(ratios))


def bayes_spun(x):
    from skimage.restoration import cycle_spin, denoise_wavelet

    settings = {"wavelet": "db6", "wavelet_levels": 5, "method": "BayesShrink", "rescale_sigma": True}
    return cycle_spin(x, denoise_wavelet, 15, func_kw=settings, workers=1)


def denoiser():
    print("Output SNR, dB        target   ours  r = 1  BayesShrink, spun")
    for (name, input_db), target in TARGETS_DB.items():
        methods = (signals.denoise, lambda x: signals.denoise(x, "plain"), bayes_spun)
        found = "".join(f"{output_snr_db(method, name, input_db):7.2f}" for method in methods)
        print(f"{name:10} at {input_db:2} dB {target:8.1f}{found}")
    for length in (512, 2048, 100_003, 1_228_800):
        x = np.sin(np.arange(length) / 30) + np.random.default_rng(0).normal(size=length) / 3
        ours, theirs = best_s(lambda x=x: signals.denoise(x)), best_s(lambda x=x: bayes_spun(x))
        print(f"{length:9} samples: {ours * 1e3:8.2f} ms, BayesShrink {theirs * 1e3:8.2f} ms, {theirs / ours:.1f}x")


def matched(found, truth, within):
    """Each true beat is matched once."""
    found = np.asarray(found)
    if not len(found):
        return 0
    nearest = np.abs(found[None] - truth[:, None]).argmin(axis=1)
    return len(set(nearest[np.abs(found[nearest] - truth) <= within]))


def beats():
    import neurokit2 as nk
    from sleepecg import detect_heartbeats

    detectors = {
        "Downwind": signals.heartbeats,
        "sleepecg": detect_heartbeats,
        "NeuroKit2": lambda x, hz: nk.ecg_peaks(nk.ecg_clean(x, hz), hz)[1]["ECG_R_Peaks"],
    }
    for name, detect in detectors.items():
        right = total = 0
        for path in sorted((data_folder() / "physio/mitbih-beats").glob("*.edf")):
            truth = np.loadtxt(path.with_name(f"{path.stem}_beats.csv"), int, delimiter=",", skiprows=1, usecols=0)
            found = detect(downwind.open(path).streams["ecg"].values[:, 0].astype(float), 360)
            right, total = right + 2 * matched(found, truth, 36), total + len(found) + len(truth)
        print(f"MIT-BIH, F1 within 100 ms: {name} {right / total:.4f}")


def lund(path: Path):
    """Degrees, the rate, and each coder's labels. The tracker writes a lost sample as 0, 0."""
    with gzip.open(path, "rt") as file:
        rows = list(csv.DictReader(file))
    column = {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}
    lost = (column["x_px"] == 0) & (column["y_px"] == 0)
    x_m, y_m = (column["x_px"] / 1024 - 0.5) * 0.38, (0.5 - column["y_px"] / 768) * 0.30
    x_deg, y_deg = (np.where(lost, np.nan, np.degrees(np.arctan(m / 0.67))) for m in (x_m, y_m))
    return x_deg, y_deg, round(1e6 / np.median(np.diff(column["t_us"]))), column["label_ra"], column["label_mn"]


def our_labels(x_deg, y_deg, rate_hz):
    labels = np.zeros(len(x_deg), int)
    for event in signals.gaze_events(x_deg, y_deg, rate_hz):
        code = {"fixation": 1, "saccade": 2}.get(event.name, 0)
        labels[round(event.start_s * rate_hz) : round(event.end_s * rate_hz)] = code
    return labels


def remodnav_labels(x_deg, y_deg, rate_hz):
    from remodnav import EyegazeClassifier

    # With pursuit switched off, as suits still pictures.
    classifier, labels = EyegazeClassifier(1.0, rate_hz, pursuit_velthresh=1e3), np.zeros(len(x_deg), int)
    samples = np.rec.fromarrays([x_deg.copy(), y_deg.copy()], names=["x", "y"])
    seen = samples[np.isfinite(x_deg)]
    samples[:25], samples[-25:] = seen[0], seen[-1]  # its filter fails on a gap at an end
    for event in classifier(classifier.preproc(samples, savgol_length=0.019 if rate_hz > 300 else 0.025)):
        code = {"FIXA": 1, "PURS": 1, "SACC": 2, "ISAC": 2}.get(event["label"], 0)
        labels[round(event["start_time"] * rate_hz) : round(event["end_time"] * rate_hz)] = code
    return labels


def kappas(recordings, labelled):
    """Fixation and saccade, sample by sample, as the mean over the two coders."""
    from sklearn.metrics import cohen_kappa_score

    ours = np.concatenate(labelled)
    coders = [np.concatenate([each[column] for each in recordings]) for column in (3, 4)]
    return [np.mean([cohen_kappa_score(ours == code, coder == code) for coder in coders]) for code in (1, 2)]


def gaze():
    paths = sorted((data_folder() / "physio/lund2013-gaze-events/img").glob("*.csv.gz"))
    # The thresholds were chosen on every other person.
    people = sorted({path.name.split("_")[0] for path in paths})
    groups = {"all": people, "people tuned on": people[::2], "the others": people[1::2]}
    for name, label in (("Downwind", our_labels), ("REMoDNaV", remodnav_labels)):
        for group, chosen in groups.items():
            recordings = [lund(path) for path in paths if path.name.split("_")[0] in chosen]
            fixation, saccade = kappas(recordings, [label(*each[:3]) for each in recordings])
            print(f"Lund images, {name}, {group}: kappa {fixation:.3f} for fixation, {saccade:.3f} for saccade")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    for part in sys.argv[1:] or ("denoiser", "beats", "gaze"):
        {"denoiser": denoiser, "beats": beats, "gaze": gaze}[part]()
