#!/bin/sh
# Usage: receive-depth.sh HOST PORT
#
# Shows what send-depth.sh serves. It needs no GPU. SINK replaces the end of the pipeline.
set -euf
exec gst-launch-1.0 -v tcpclientsrc host="${1:?name the sender}" port="${2:?name its port}" ! \
    gdpdepay ! \
    ${SINK:-cudanormalize auto-range=true colormap=dusk ! videoconvert ! autovideosink sync=false}
