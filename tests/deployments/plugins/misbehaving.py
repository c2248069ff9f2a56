"""An algorithm that does on request what a bad plugin might do by accident."""

import ctypes
import os
import time
from pathlib import Path

import numpy as np
from marshmallow import Schema, fields
from marshmallow.validate import OneOf, Range

from facetry.analysis.clustering import Clustering
from facetry.plugins.contract import Algorithm

FAULTS = ["none", "raise", "exit", "hog", "spin"]


class Misbehaving(Algorithm):
    """Deal the documents into two clusters, after some trouble."""

    class Params(Schema):
        fault = fields.String(load_default="none", validate=OneOf(FAULTS))
        seconds = fields.Float(load_default=0.0, validate=Range(0, 1))
        gate = fields.String(load_default="")

    def run(self, corpus, context, *, fault, seconds, gate):
        context.progress(0.5, f"in process {os.getpid()}")
        time.sleep(seconds)
        while gate and not Path(gate).exists():
            time.sleep(0.02)
        if fault == "raise":
            raise KeyError(corpus.terms.terms[0])
        if fault == "exit":
            os._exit(3)
        if fault == "spin":
            ctypes.PyDLL(None).sleep(600)  # Holds the interpreter lock, as compiled code can.
        hoard = []
        while fault == "hog" and len(hoard) < 200:
            hoard.append(np.ones(10 << 20, np.uint8))
            time.sleep(0.01)
        return [Clustering(labels=np.arange(len(corpus)) % 2)]
