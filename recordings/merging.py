"""Taking in a flight from another PC: all of it if it is new, and otherwise what this PC's copy lacks."""

import re
from dataclasses import replace
from pathlib import Path, PurePath

from recordings import logbook
from recordings.additions import add_to_flight
from recordings.corrections import Corrections, read_corrections, write_corrections
from recordings.files import move, private_folder, replace_text, sync_folder
from recordings.importers.bundle import CALIBRATION_FOLDER
from recordings.manifest import MANIFEST_FILE, read_manifest
from recordings.store import open_sealed

LISTS = ("instructor_flew_s", "notes", "labels")  # the corrections to which two instructors can each add


def take_in(copy: Path) -> tuple[Path, bool, list[str]]:
    """`copy` is a verified folder on the logbook's disk, and is used up. Returns the flight's folder, whether
    anything was added, and what the user should know."""
    theirs, notes = read_corrections(copy), []
    for name in ("aircraft", "panel"):
        if re.search(r"[/\\]", getattr(theirs, name) or ""):
            theirs = theirs.model_copy(update={name: None})
            write_corrections(copy, theirs)
            notes.append(f"{copy.name} was corrected with the other PC's {name} file. Set it with `downwind correct`.")
    with logbook.changing():
        folder = logbook.same_flight(copy.name)
        if folder is None:
            folder = move(copy, private_folder("flights") / copy.name)
            sync_folder(folder.parent)
            return folder, True, notes

    manifest, added = read_manifest(copy), False
    for addition in manifest.additions:
        # The copy is made to list this addition alone, so that it opens as just that part.
        files = {name: digest for name, digest in manifest.sha256.items() if name in addition.files}
        streams = {name: entry for name, entry in manifest.streams.items() if name in {PurePath(x).stem for x in files}}
        replace_text(copy / MANIFEST_FILE, replace(manifest, sha256=files, streams=streams).to_json())
        added |= add_to_flight(folder, open_sealed(copy), addition)

    with logbook.changing():
        if (copy / CALIBRATION_FOLDER).exists() and not (folder / CALIBRATION_FOLDER).exists():
            move(copy / CALIBRATION_FOLDER, folder / CALIBRATION_FOLDER)
            added = True
        ours = read_corrections(folder)
        if (merged := _merged(ours, theirs)) != ours:
            write_corrections(folder, merged)
    settings = theirs.model_dump(exclude_defaults=True, exclude=set(LISTS))
    if any(getattr(merged, name) != getattr(theirs, name) for name in settings):
        notes.append(f"{folder.name} is corrected differently in the file. The corrections made here were kept.")
    return folder, added or merged != ours, notes


def _merged(ours: Corrections, theirs: Corrections) -> Corrections:
    """Ours come last, so that they prevail where both label one stretch."""
    lists = {
        name: (*(x for x in getattr(theirs, name) if x not in getattr(ours, name)), *getattr(ours, name))
        for name in LISTS
    }
    return Corrections.model_validate(theirs.model_dump() | ours.model_dump(exclude_defaults=True) | lists)
