"""Runs the programs of docs/embedding.md, which are built in the working folder, on flat walls."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
RIG = PIPELINES / "example-rig.yaml"  # 40 pixels of disparity at 1 m, if 640 wide
WIDTH, HEIGHT = 320, 180


def eyes(metres):
    shift = round(40 * WIDTH / 640 / metres)
    wall = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH + shift), np.uint8)
    return np.stack([wall[:, :WIDTH], wall[:, shift:]]).tobytes()


def run(*command, given=b""):
    words = [str(word) for word in command]
    return subprocess.run(
        words, input=given, capture_output=True, timeout=60, check=False
    )


class Programs(unittest.TestCase):
    def output(self, result):
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def assert_fails(self, result, words):
        self.assertEqual(result.returncode, 1)
        self.assertIn(words, result.stderr.decode())

    def test_library(self):
        result = run("./library-depth", RIG, WIDTH, HEIGHT, given=eyes(2) + eyes(4))
        frames = np.frombuffer(self.output(result), "<u2").reshape(2, -1)
        np.testing.assert_allclose(np.median(frames, axis=1), [2000, 4000], rtol=0.03)

    def test_library_errors(self):
        self.assert_fails(run("./library-depth", "absent.yaml", 8, 8), "absent.yaml")
        short = run("./library-depth", RIG, WIDTH, HEIGHT, given=eyes(2)[1:])
        self.assert_fails(short, "cut short")

    def test_application(self):
        lines = self.output(run("./app-depth", RIG)).decode().splitlines()
        metres = [
            [float(word) for word in line.split() if "." in word] for line in lines
        ]
        np.testing.assert_allclose(metres, [[4, 4], [2, 2], [4 / 3, 4 / 3]], rtol=0.08)

    def test_application_error(self):
        self.assert_fails(run("./app-depth", "absent.yaml"), "absent.yaml")

    def test_numpy(self):
        file = self.enterContext(tempfile.NamedTemporaryFile())
        Path(file.name).write_bytes(eyes(2))
        line = (
            f'filesrc location="{file.name}" ! '
            f"rawvideoparse format=gray8 width={WIDTH} height={2 * HEIGHT} ! "
            f'cudastereo layout=top-bottom calibration="{RIG}" output=depth depth-unit=0.0001'
        )
        printed = self.output(
            run(sys.executable, "-B", PIPELINES / "to-numpy.py", line)
        )
        shape, _, rest = printed.decode().partition(":")
        self.assertEqual(shape, f"({HEIGHT}, {WIDTH})")
        self.assertAlmostEqual(float(rest.split()[-2]), 2, delta=0.06)

    def test_numpy_takes_no_disparity_for_depth(self):
        line = "videotestsrc num-buffers=1 ! cudastereo layout=side-by-side"
        result = run(sys.executable, "-B", PIPELINES / "to-numpy.py", line)
        self.assert_fails(result, "does not end in depth")


if __name__ == "__main__":
    unittest.main(verbosity=2)
