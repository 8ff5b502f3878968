"""Runs cudanormalize's scripts in pipelines/."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

PIPELINES = (
    Path(os.environ.get("CUDAVISION_BUNDLE", Path(__file__).parent / "../.."))
    / "pipelines"
)
sys.path.insert(0, str(PIPELINES))
from gst_frames import frames

# 1500 millimetres in every pixel.
DEPTH = (
    "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff404040 ! "
    "video/x-raw,format=RGB,width=33,height=5 ! cudanormalize input-max=64 output-max=1500 ! "
    "video/x-raw,format=GRAY16_LE ! cudanormalize input-kind=depth"
)


def torch_has_gpu():
    try:
        import torch
    except ImportError:
        return False
    return torch.cuda.is_available()


def to_pytorch(*arguments):
    command = [sys.executable, "-B", PIPELINES / "to-pytorch.py", *arguments]
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


class Pipelines(unittest.TestCase):
    def test_thermal(self):
        with tempfile.TemporaryDirectory() as folder:
            np.linspace(8000, 8100, 64 * 8).astype("<u2").tofile(f"{folder}/in")
            ends = {
                "SOURCE": f"filesrc location={folder}/in ! "
                "rawvideoparse format=gray16-le width=64 height=8",
                "SINK": f"filesink location={folder}/out",
            }
            command = [PIPELINES / "thermal.sh"]
            subprocess.run(
                command, env=os.environ | ends, check=True, stdout=subprocess.DEVNULL
            )
            pixels = np.fromfile(f"{folder}/out", np.uint8).reshape(-1, 4)
        np.testing.assert_allclose(
            pixels[[0, -1]], [[0, 0, 4, 255], [252, 255, 164, 255]], atol=1
        )

    def test_tensors_as_arrays(self):
        line = (
            "videotestsrc num-buffers=2 pattern=red ! video/x-raw,format=RGB,width=64,height=32 ! "
            "cudanormalize fit=letterbox ! other/tensors,dimensions=16:16:3:1"
        )
        wanted = np.zeros((3, 16, 16), np.float32)
        wanted[0, 4:12] = 1
        count = 0
        for frame in frames(line):
            np.testing.assert_array_equal(np.asarray(frame), wanted)
            self.assertEqual(frame.number("GstCvisNormalizeMeta", "offset-y"), 4)
            count += 1
        self.assertEqual(count, 2)

    def test_depth_as_an_array(self):
        metres = [
            np.asarray(frame) * frame.number("GstCvisDepthMeta", "scale")
            for frame in frames(DEPTH)
        ]
        np.testing.assert_allclose(metres, np.full((1, 5, 33), 1.5))

    def test_errors_are_raised(self):
        with self.assertRaisesRegex(RuntimeError, "is empty"):
            list(frames("videotestsrc ! cudanormalize input-max=0"))

    @unittest.skipUnless(torch_has_gpu(), "no PyTorch with a GPU")
    def test_pytorch(self):
        lines = to_pytorch().splitlines()
        self.assertEqual(len(lines), 5)
        self.assertIn("(3, 640, 640) torch.float32 on cuda:0", lines[0])
        self.assertIn("box [480, 270, 1440, 810]", lines[0])

    @unittest.skipUnless(torch_has_gpu(), "no PyTorch with a GPU")
    def test_pytorch_reads_depth(self):
        printed = to_pytorch(DEPTH, "! video/x-raw(memory:CUDAMemory)")
        self.assertEqual(printed, "(5, 33) torch.uint16 on cuda:0: median 1.500\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
