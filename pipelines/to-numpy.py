#!/usr/bin/env python3
"""Usage: to-numpy.py LAUNCH LINE

Gives a pipeline's depth to NumPy, in metres. The line ends in depth, such as:

    ... ! cudastereo layout=side-by-side calibration=rig.yaml output=depth
"""

import sys
from collections.abc import Iterator

import numpy as np
from gst_frames import frames
from numpy.typing import NDArray


def depths(description: str) -> Iterator[NDArray[np.float32]]:
    """Rows of metres, which are NaN where nothing was measured."""
    for frame in frames(description):
        scale = frame.number("GstCvisDepthMeta", "scale")
        if scale is None or frame.text("GstCvisDepthMeta", "kind") != "depth":
            raise ValueError("the pipeline does not end in depth: set output=depth")
        steps = np.asarray(frame)  # the frame's own memory, until the next frame
        yield np.where(steps == 0, np.nan, steps * scale).astype(np.float32)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for metres in depths(" ".join(sys.argv[1:])):
        valid = np.isfinite(metres).mean()
        print(f"{metres.shape}: {valid:.0%} valid, median {np.nanmedian(metres):.2f} m")


if __name__ == "__main__":
    main()
