#!/bin/sh
# Usage: play-depth.sh FILE.gdp
#
# Plays what record-depth.sh wrote, and prints its caps, which hold the scale and the intrinsics.
# SINK replaces the end of the pipeline.
set -euf
exec gst-launch-1.0 -v filesrc location="${1:?name the recording}" ! gdpdepay ! \
    ${SINK:-cudanormalize auto-range=true colormap=dusk ! videoconvert ! autovideosink}
