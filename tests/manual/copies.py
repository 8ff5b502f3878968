"""Frames stay on the GPU, as PyTorch's profiler shows: it sees every CUDA call of the process."""

import collections
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
sys.path.insert(0, str(PIPELINES))
from gst_frames import frames

try:
    import torch
except ImportError:
    torch = None

FRAMES, WIDTH, HEIGHT = 60, 1280, 360
SOURCE = f"videotestsrc num-buffers={FRAMES} pattern=ball ! video/x-raw,format=I420,width={WIDTH},height={HEIGHT}"
STEREO = (
    f'cudastereo layout=side-by-side calibration="{PIPELINES}/example-rig.yaml" output=depth ! '
    "cudatilestats stats=nearest columns=8 rows=4 ! video/x-raw(memory:CUDAMemory)"
)


@unittest.skipUnless(torch and torch.cuda.is_available(), "no PyTorch with a GPU")
class Copies(unittest.TestCase):
    def trace(self, line):
        """Notes the bytes that cross the bus for a frame, and the calls that are made."""
        torch.zeros(1, device="cuda")
        activities = [torch.profiler.ProfilerActivity.CUDA]
        with torch.profiler.profile(activities=activities) as profile:
            self.assertEqual(sum(1 for _ in frames(line, share_cuda=True)), FRAMES)
        with tempfile.NamedTemporaryFile(suffix=".json") as file:
            profile.export_chrome_trace(file.name)
            events = json.loads(Path(file.name).read_text())["traceEvents"]
        self.up, self.down = (
            sum(each["args"]["bytes"] for each in events if way in each["name"])
            / FRAMES
            for way in ("HtoD", "DtoH")
        )
        self.calls = collections.Counter(
            each["name"] for each in events if each.get("cat") == "cuda_runtime"
        )
        print(f"{self.up:.0f} bytes up and {self.down:.0f} down a frame; {self.calls}")
        self.assertGreater(self.calls["cudaEventRecord"], FRAMES)

    def test_chain(self):
        self.trace(
            f"{SOURCE} ! cudadistort rotate=1 ! cudablur ! cudamorphology ! "
            f"cudanormalize auto-range=true ! {STEREO}"
        )
        self.assertLess(self.up, 1.01 * WIDTH * HEIGHT * 3 / 2)
        self.assertLess(self.down, 1024)
        for call in ("cudaStreamSynchronize", "cudaDeviceSynchronize"):
            self.assertLess(self.calls[call], FRAMES / 2, call)

    def test_decoder(self):
        if subprocess.call(["gst-inspect-1.0", "--exists", "nvjpegdec"]):
            self.skipTest("no nvjpegdec")
        self.trace(f"{SOURCE} ! jpegenc ! nvjpegdec ! {STEREO}")
        # The decoder uploads the stream and tables of its own.
        self.assertLess(self.up, WIDTH * HEIGHT / 2)
        self.assertLess(self.down, 1024)


if __name__ == "__main__":
    unittest.main(verbosity=2)
