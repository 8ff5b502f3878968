"""Holds the manual and gst-inspect-1.0 to what the plugin does."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    path: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
}
# From GstObject, GstBaseTransform and GstAggregator.
INHERITED = {
    "name",
    "parent",
    "qos",
    "emit-signals",
    "latency",
    "min-upstream-latency",
    "start-time",
    "start-time-selection",
}


def launch_lines(text):
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            if "gst-launch-1.0" in line:
                yield line.replace("./dev run ", "")


def anchors(text):
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def inspect(name):
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.check_output(
        ["gst-inspect-1.0", name], env=environment, text=True
    )


class Pages(unittest.TestCase):
    def test_launch_lines_run(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        Path(folder, "pipelines").symlink_to(ROOT / "pipelines")
        lines = [line for text in PAGES.values() for line in launch_lines(text)]
        self.assertTrue(lines)
        for line in lines:
            with self.subTest(line):
                result = subprocess.run(
                    ["bash", "-o", "pipefail", "-c", line],
                    cwd=folder,
                    env=os.environ | {"G_DEBUG": "fatal-warnings"},
                    capture_output=True,
                    text=True,
                    timeout=60,
                    check=False,
                )
                self.assertEqual(result.returncode, 0, result.stderr)

    def test_links_lead_somewhere(self):
        for page, text in PAGES.items():
            for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
                target = (page.parent / name).resolve() if name else page
                with self.subTest(f"{page.name}: {name}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(PAGES[target]))

    def test_properties_are_explained(self):
        manual = "".join(PAGES.values())
        elements = re.findall(r"^  (cuda\w+): ", inspect("cudavision"), re.MULTILINE)
        self.assertTrue(elements)
        for element in elements:
            listing = inspect(element).partition("Element Properties:")[2]
            properties = dict(re.findall(r"^  ([\w-]+) *: (.*)", listing, re.MULTILINE))
            self.assertIn("device", properties)
            for name in properties.keys() - INHERITED:
                with self.subTest(f"{element} {name}"):
                    self.assertGreaterEqual(len(properties[name].split()), 2)
                    self.assertTrue(f"`{name}`" in manual, "not in the manual")


if __name__ == "__main__":
    unittest.main(verbosity=2)
