"""Runs the scripts of pipelines/ that use cudatilestats, on generated video."""

import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PIPELINES = Path(__file__).parents[2] / "pipelines"


def run(*command, **environment):
    return subprocess.run(
        command,
        env=os.environ | environment,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
        timeout=120,
    ).stdout.splitlines()


class Pipelines(unittest.TestCase):
    def source(self, pixels, width, height):
        """Plays grey frames, ten a second."""
        file = self.enterContext(tempfile.NamedTemporaryFile())
        file.write(pixels)
        file.flush()
        return f"filesrc location={file.name} ! rawvideoparse format=gray8 width={width} height={height} framerate=10/1"

    def test_focus_aid(self):
        frames = b"".join(bytes([0, contrast] * 512) * 5 for contrast in (5, 50, 10))
        lines = run(
            PIPELINES / "focus-aid.sh",
            SOURCE=self.source(frames, 32, 32),
            SINK="fakesink",
        )
        self.assertEqual(
            lines,
            [f"sharpness {figure}" for figure in (100, 100, 10000, 10000, 400, 400)],
        )

    def test_focus_aid_reads_exponents(self):
        """One faint pixel gives a sharpness of 7.6e-05."""
        frame = bytearray(512 * 512)
        frame[512 * 100 + 100] = 1
        lines = run(
            PIPELINES / "focus-aid.sh",
            SOURCE=self.source(frame, 512, 512),
            SINK="fakesink",
        )
        self.assertEqual(lines, ["sharpness 0"])

    def test_motion_alarm(self):
        frames = b"".join(
            bytes([level] * 4096) for level in (50, 52, 50, 90, 130, 130, 131)
        )
        lines = run(PIPELINES / "motion-alarm.sh", SOURCE=self.source(frames, 64, 64))
        self.assertEqual(lines, ["motion at 300 ms", "still at 500 ms"])

    def test_obstacle_grid(self):
        """The example rig sees 20 pixels of disparity at about 2 metres."""
        wall = random.Random(1).randbytes(640 * 360 + 20)
        lines = run(
            PIPELINES / "obstacle-grid.sh",
            PIPELINES / "example-rig.yaml",
            "disparities=32",
            GRID="columns=5 rows=3",
            LEFT=self.source(wall[:-20], 640, 360),
            RIGHT=self.source(wall[20:], 640, 360),
        )
        grid = [[float(cell) for cell in line.split()] for line in lines if line]
        self.assertEqual([len(row) for row in grid], [5, 5, 5])
        self.assertAlmostEqual(grid[1][2], 2, delta=0.15)

    def figures(self, source, *properties):
        lines = run(
            sys.executable,
            PIPELINES / "tile-figures.py",
            "--source",
            source,
            *properties,
        )
        return [json.loads(line) for line in lines]

    def test_tile_figures(self):
        frames = bytes(([10] * 8 + [200] * 8) * 16)
        records = self.figures(
            self.source(frames, 16, 8), "stats=mean+histogram", "bins=2"
        )
        frame = {"mean": 105, "histogram": [64, 64]}
        tiles = {"mean": [[10, 200]], "histogram": [[[64, 0]], [[0, 64]]]}
        self.assertEqual(
            records,
            [{"time": time, "frame": frame, "tiles": tiles} for time in (0, 0.1)],
        )

    def test_tile_figures_by_channel(self):
        source = "videotestsrc num-buffers=1 pattern=red ! video/x-raw,format=BGRx"
        (record,) = self.figures(
            source, "stats=mean", "per-channel=true", "columns=1", "rows=1"
        )
        self.assertEqual(record["frame"], {"mean": [85, 255, 0, 0]})

    def test_tile_figures_of_nothing_valid(self):
        source = "videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=RGBx ! videoconvert ! video/x-raw,format=GRAY16_LE"
        (record,) = self.figures(source, "stats=nearest+valid", "input-kind=depth")
        self.assertEqual(record["frame"], {"valid": 0, "nearest": None})


if __name__ == "__main__":
    unittest.main()
