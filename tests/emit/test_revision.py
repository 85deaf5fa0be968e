"""A bundle's code is compared byte for byte, so code that changes must come with the next revision."""

import hashlib

from support.made import KINDS, made_controller
from velc.emit import REVISION, code_files

# Add a line for each revision, and change none. Only a change to `made_controller` or `KINDS` excuses that.
DIGESTS = {
    1: "a02443503f9d429c492dc632fad332c88b3fe6a21e1bddb1e4c433eda2d6b563",
}


def test_code_that_changes_has_a_new_revision():
    digest = hashlib.sha256()
    for kind in KINDS.values():
        for content in code_files("made", made_controller(**kind)).values():
            digest.update(content)
    assert list(DIGESTS) == list(range(1, REVISION + 1)), "record the new revision's digest here"
    assert digest.hexdigest() == DIGESTS[REVISION], "the emitted code has changed: raise `velc.emit.REVISION`"
