#!/usr/bin/env python3
"""Saves one pair as a coloured point cloud, in metres."""

import argparse
import sys
from pathlib import Path

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst

PIPELINE = """
    cudastereo name=stereo output=points ! appsink name=points
    {left} ! tee name=left
    left. ! queue ! stereo.sink_left
    left. ! queue ! cudadistort name=rectify camera=left ! videoconvert ! video/x-raw,format=RGBx !
        appsink name=colours async=false
    {right} ! stereo.sink_right
"""

HEADER = """ply
format binary_little_endian 1.0
element vertex {count}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
end_header
"""


def pull(pipeline: Gst.Pipeline, name: str) -> Gst.Buffer:
    """The next frame of an appsink. Prints the warnings on the bus, and exits on an error."""
    sink = pipeline.get_by_name(name)
    while True:
        sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
        while message := pipeline.get_bus().pop():
            if message.type == Gst.MessageType.ERROR:
                sys.exit(message.parse_error()[0].message)
            if message.type == Gst.MessageType.WARNING:
                print(message.parse_warning()[0].message, file=sys.stderr)
        if sample:
            return sample.get_buffer().copy()
        if sink.get_property("eos"):
            sys.exit("The cameras gave no pair.")


def grab(pipeline: Gst.Pipeline) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    points = pull(pipeline, "points")
    colours = pull(pipeline, "colours")
    # Left frames that found no partner have colours too.
    while colours.pts < points.pts != Gst.CLOCK_TIME_NONE:
        colours = pull(pipeline, "colours")
    return (
        np.frombuffer(points.extract_dup(0, points.get_size()), np.float32).reshape(
            -1, 3
        ),
        np.frombuffer(colours.extract_dup(0, colours.get_size()), np.uint8).reshape(
            -1, 4
        ),
    )


def write_ply(
    path: Path, points: NDArray[np.float32], colours: NDArray[np.uint8]
) -> None:
    valid = ~np.isnan(points[:, 2])
    vertices = np.hstack(
        [points[valid].astype("<f4").view(np.uint8), colours[valid, :3]]
    )
    path.write_bytes(HEADER.format(count=len(vertices)).encode() + vertices.tobytes())
    print(f"{path}: {len(vertices)} points")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calibration")
    parser.add_argument("ply", type=Path)
    parser.add_argument(
        "properties", nargs="*", metavar="PROPERTY=VALUE", help="of cudastereo"
    )
    parser.add_argument("--left", default="v4l2src device=/dev/video0")
    parser.add_argument("--right", default="v4l2src device=/dev/video2")
    arguments = parser.parse_args()

    Gst.init(None)
    pipeline = Gst.parse_launch(
        PIPELINE.format(left=arguments.left, right=arguments.right)
    )
    stereo, rectify = pipeline.get_by_name("stereo"), pipeline.get_by_name("rectify")
    for setting in [f"calibration={arguments.calibration}", *arguments.properties]:
        name, _, value = setting.partition("=")
        if not stereo.find_property(name):
            parser.error(f"cudastereo has no property {name}")
        for element in (stereo, rectify):
            Gst.util_set_object_arg(element, name, value)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        write_ply(arguments.ply, *grab(pipeline))
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
