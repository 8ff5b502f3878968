#!/usr/bin/env python3
"""Prints the figures of cudatilestats as JSON Lines: a line for each frame."""

import argparse
import json
import signal
import sys
from collections.abc import Iterator
from typing import Any

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst


def split(planes: NDArray[np.float32], meta: Gst.Structure) -> dict[str, Any]:
    """The planes by statistic, as [channel][bin][row][column] less the axes that it lacks."""
    channels = meta.get_value("channels")
    figures = {}
    for name in meta.get_string("names").split("+"):
        shape = [channels] if channels > 1 else []
        shape += [meta.get_value("bins")] if name == "histogram" else []
        taken, planes = np.split(planes, [int(np.prod(shape))])
        values = taken.reshape(*shape, *planes.shape[1:]) if shape else taken[0]
        # JSON has no NaN, which is the figure of a tile with nothing valid.
        figures[name] = np.where(np.isfinite(values), values, np.array(None)).tolist()
    return figures


def record(buffer: Gst.Buffer) -> dict[str, Any]:
    meta = buffer.get_custom_meta("GstCvisTileStatsMeta").get_structure()
    if meta.get_value("version") != 1:
        sys.exit("The meta has a later version than this program knows.")
    data = meta.get_value("data")
    figures = np.frombuffer(data.extract_dup(0, data.get_size()), "<f4")
    rows, columns = meta.get_value("rows"), meta.get_value("columns")
    planes = len(figures) // (rows * columns + 1)
    return {
        "time": None if buffer.pts == Gst.CLOCK_TIME_NONE else buffer.pts / Gst.SECOND,
        "frame": split(figures[-planes:], meta),
        "tiles": split(figures[:-planes].reshape(planes, rows, columns), meta),
    }


def samples(pipeline: Gst.Pipeline) -> Iterator[Gst.Sample]:
    sink = pipeline.get_by_name("sink")
    while True:
        sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
        if error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(error.parse_error()[0].message)
        if sample:
            yield sample
        elif sink.get_property("eos"):
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "properties", nargs="*", metavar="PROPERTY=VALUE", help="of cudatilestats"
    )
    parser.add_argument("--source", default="v4l2src device=/dev/video0")
    arguments = parser.parse_args()

    # End quietly when a reader such as `head` has had enough.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    Gst.init(None)
    stats = ["cudatilestats", *arguments.properties, "whole-frame=true"]
    try:
        pipeline = Gst.parse_launch(
            f"{arguments.source} ! {' '.join(stats)} ! appsink name=sink sync=false max-buffers=4"
        )
    except GLib.Error as error:
        parser.error(error.message)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        for sample in samples(pipeline):
            print(json.dumps(record(sample.get_buffer())), flush=True)
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
