"""Runs cudastereo's scripts in pipelines/ on a wall of noise that is 3 m away."""

import array
import importlib.util
import os
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from rtsp_camera import rtsp_camera

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
RIG = PIPELINES / "example-rig.yaml"
WIDTH, HEIGHT, SHIFT, MILLIMETRES = 384, 216, 8, 3000
FRAME_BYTES = 2 * WIDTH * HEIGHT
RANGE = "disparities=16"


def camera(eye, frames=3, live=False):
    return (
        f"videotestsrc pattern=snow num-buffers=1 ! video/x-raw,format=GRAY8,width={WIDTH + SHIFT},"
        f"height={HEIGHT} ! videocrop {'right' if eye == 'left' else 'left'}={SHIFT} ! "
        f"imagefreeze num-buffers={frames} is-live={live} ! video/x-raw,framerate=15/1"
    )


def cameras(**options):
    return {"LEFT": camera("left", **options), "RIGHT": camera("right", **options)}


def run(*command, **environment):
    result = subprocess.run(
        command,
        env=os.environ | {"OUTPUT": "depth"} | environment,
        timeout=60,
        check=False,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def needs(*elements):
    missing = [
        e for e in elements if subprocess.call(["gst-inspect-1.0", "--exists", e])
    ]
    return unittest.skipIf(missing, f"GStreamer lacks {missing}")


class Pipelines(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.raw = self.folder / "depth.raw"
        self.sink = f"filesink location={self.raw}"

    def assert_is_wall(self, frames):
        data = self.raw.read_bytes()
        self.assertEqual(len(data), frames * FRAME_BYTES)
        valid = [value for value in array.array("H", data) if value]
        self.assertGreater(len(valid), 0.8 * frames * WIDTH * HEIGHT)
        self.assertAlmostEqual(
            statistics.median(valid), MILLIMETRES, delta=0.03 * MILLIMETRES
        )

    def assert_describes_depth(self, log):
        for field in (
            "cvis-kind=(string)depth",
            "cvis-scale=(double)0.001",
            "cvis-fx=(double)",
        ):
            self.assertIn(field, log)

    def test_two_cameras(self):
        run(
            PIPELINES / "two-cameras.sh",
            RIG,
            RANGE,
            SINK=self.sink,
            **cameras(live=True),
        )
        self.assert_is_wall(3)

    @needs("compositor")
    def test_side_by_side(self):
        source = (
            f"{camera('left')} ! both.sink_0 {camera('right')} ! both.sink_1 "
            f"compositor name=both sink_1::xpos={WIDTH} ! "
            f"video/x-raw,format=YUY2,width={2 * WIDTH},height={HEIGHT}"
        )
        run(PIPELINES / "side-by-side.sh", RIG, RANGE, SOURCE=source, SINK=self.sink)
        self.assert_is_wall(3)

    @needs("vp9enc", "matroskamux")
    def test_two_files(self):
        files = [self.folder / f"{eye} eye.mkv" for eye in ("left", "right")]
        for eye, file in zip(("left", "right"), files, strict=True):
            line = (
                f"{camera(eye)} ! videoconvert ! video/x-raw,format=I420 ! "
                "vp9enc deadline=1 max-quantizer=20 ! matroskamux ! filesink"
            )
            run("gst-launch-1.0", *line.split(), f"location={file}")
        run(PIPELINES / "two-streams.sh", RIG, *files, RANGE, SINK=self.sink)
        self.assert_is_wall(3)

    @needs("rtspsrc", "jpegenc")
    def test_two_rtsp_cameras(self):
        sources = cameras(frames=-1, live=True)
        with (
            rtsp_camera(sources["LEFT"]) as left,
            rtsp_camera(sources["RIGHT"]) as right,
        ):
            sink = f"identity eos-after=6 ! {self.sink}"
            run(PIPELINES / "two-streams.sh", RIG, left, right, RANGE, SINK=sink)
        self.assert_is_wall(5)

    def test_recording_keeps_every_value(self):
        run(PIPELINES / "two-cameras.sh", RIG, RANGE, SINK=self.sink, **cameras())
        direct = self.raw.read_bytes()
        recording = self.folder / "my depth.gdp"
        run(PIPELINES / "record-depth.sh", RIG, recording, RANGE, **cameras())
        self.assert_describes_depth(
            run(PIPELINES / "play-depth.sh", recording, SINK=self.sink)
        )
        self.assertEqual(self.raw.read_bytes(), direct)
        self.assert_is_wall(3)

    def test_rgbd(self):
        colour, depth = self.folder / "colour.gdp", self.folder / "depth.gdp"
        run(PIPELINES / "rgbd.sh", RIG, colour, depth, STEREO=RANGE, **cameras())
        run(PIPELINES / "play-depth.sh", colour, SINK=self.sink)
        self.assertEqual(self.raw.stat().st_size, 3 * WIDTH * HEIGHT)
        run(PIPELINES / "play-depth.sh", depth, SINK=self.sink)
        self.assert_is_wall(3)

    @needs("tcpserversink")
    def test_sending_to_a_late_receiver(self):
        with socket.create_server(("127.0.0.1", 0)) as unused:
            address = [str(part) for part in unused.getsockname()]
        with subprocess.Popen(
            [PIPELINES / "send-depth.sh", RIG, *address, RANGE],
            env=os.environ | cameras(frames=-1, live=True),
            stdout=subprocess.PIPE,
            text=True,
        ) as sender:
            try:
                self.assertTrue(any("PLAYING" in line for line in sender.stdout))
                time.sleep(0.5)
                sink = f"identity eos-after=4 ! {self.sink}"
                self.assert_describes_depth(
                    run(PIPELINES / "receive-depth.sh", *address, SINK=sink)
                )
            finally:
                sender.kill()
        self.assert_is_wall(3)

    def test_python_hears_of_swapped_eyes(self):
        line = (
            f"{camera('right')} ! s.sink_left {camera('left')} ! s.sink_right "
            f"cudastereo name=s {RANGE}"
        )
        program = (
            "import sys, warnings, gst_frames\n"
            "warnings.showwarning = print\n"
            "list(gst_frames.frames(sys.argv[1]))"
        )
        log = run(sys.executable, "-Bc", program, line, PYTHONPATH=str(PIPELINES))
        self.assertIn("swapped", log)

    @unittest.skipUnless(
        all(map(importlib.util.find_spec, ["gi", "numpy"])),
        "Python lacks PyGObject or NumPy",
    )
    def test_ply(self):
        cloud = self.folder / "cloud.ply"
        eyes = ["--left", camera("left"), "--right", camera("right")]
        run(sys.executable, PIPELINES / "save-ply.py", RIG, cloud, RANGE, *eyes)
        header, body = cloud.read_bytes().split(b"end_header\n", 1)
        vertices = list(struct.iter_unpack("<fffBBB", body))
        self.assertIn(f"element vertex {len(vertices)}\n".encode(), header)
        self.assertGreater(len(vertices), 0.8 * WIDTH * HEIGHT)
        self.assertAlmostEqual(statistics.median(v[2] for v in vertices), 3, delta=0.09)
        self.assertGreater(statistics.pstdev(v[3] for v in vertices), 20)


if __name__ == "__main__":
    unittest.main(verbosity=2)
