#!/usr/bin/env bash
# Usage: focus-aid.sh [THRESHOLD [TILE_SIDE]]
#
# Shows a camera with its sharp parts tinted, and prints the frame's sharpness: turn the lens until
# it peaks. SOURCE and SINK replace those parts of the pipeline.
set -euf -o pipefail
gst-launch-1.0 -m ${SOURCE:-v4l2src device=/dev/video0} ! \
    cudatilestats stats=sharpness threshold="${1:-200}" tile-width="${2:-16}" tile-height="${2:-16}" \
    output=overlay overlay-min=-1000 overlay-max=2000 post-messages=true interval=250000000 ! \
    ${SINK:-queue max-size-buffers=2 ! videoconvert ! autovideosink} |
    sed -un 's/.* sharpness=(double)\([^,;]*\).*/\1/p' |
    while read -r figure; do LC_ALL=C printf 'sharpness %.0f\n' "$figure"; done
