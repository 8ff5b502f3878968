#!/bin/sh
# Usage: thermal.sh [PROPERTY=VALUE...]
#
# Shows a 16-bit camera in colour, over the range that its scene has. The properties are
# cudanormalize's. SOURCE replaces the camera, and SINK the end of the pipeline.
set -euf
exec gst-launch-1.0 ${SOURCE:-v4l2src device=/dev/video0} ! video/x-raw,format=GRAY16_LE ! \
    cudanormalize auto-range=true colormap=inferno "$@" ! \
    ${SINK:-videoconvert ! autovideosink}
