#!/usr/bin/env bash
# Usage: motion-alarm.sh [THRESHOLD [TILE_SIDE]]
#
# Prints a line when something starts to move before a camera, and one when all is still again.
# A higher threshold, or larger tiles, ignore more. SOURCE and SINK replace those parts of the
# pipeline; the frames that reach SINK have a region of interest around each thing that moves.
set -euf -o pipefail
gst-launch-1.0 -m ${SOURCE:-v4l2src device=/dev/video0} ! \
    cudatilestats stats=change threshold="${1:-10}" tile-width="${2:-32}" tile-height="${2:-32}" \
    post-messages=true ! \
    ${SINK:-fakesink} |
    sed -un 's/.* running-time=(guint64)\([0-9]*\).* regions=(int)\([0-9]*\).*/\1 \2/p' | {
    state=still
    while read -r nanoseconds regions; do
        if [ "$regions" -gt 0 ]; then now=motion; else now=still; fi
        [ $now = $state ] || echo "$now at $((nanoseconds / 1000000)) ms"
        state=$now
    done
}
