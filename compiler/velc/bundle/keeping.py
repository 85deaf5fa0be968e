"""Saves files that are about to be replaced, and that may hold the user's work."""

import io
import os
from hashlib import sha256
from pathlib import Path

from velc.bundle.folder import Files
from velc.bundle.output import replace_file


def keep(folder: Path, files: Files) -> Path | None:
    """The archive beside the bundle's folder, if there are files. No compiler takes an archive for the controller."""
    if not files:
        return None
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for path in sorted(files):
            archive.writestr(ZipInfo(os.fsencode(path).decode(errors="replace")), files[path], ZIP_DEFLATED)
    stem = folder.resolve() if folder.name in ("", "..") else folder
    # Named by its content, so it replaces no other archive.
    kept = stem.with_name(f"{stem.name}.old-{sha256(content.getvalue()).hexdigest()[:12]}.zip")
    replace_file(kept, content.getvalue())
    return kept
