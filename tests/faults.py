"""Stand-ins for a decoder, which child processes can import."""

import ctypes
import os

from skimreel.indexing.work import index_unit
from skimreel.media.source import Source


def faulty_unit(unit, threads):
    if unit.path.stem == "crashes":
        os.abort()
    if unit.path.stem == "hangs":
        with Source(unit.path):
            ctypes.PyDLL(None).sleep(600)  # with the interpreter locked
    return index_unit(unit, threads)


def crash(*_):
    os.abort()
