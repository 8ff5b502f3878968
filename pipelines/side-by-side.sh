#!/bin/sh
# Usage: side-by-side.sh CALIBRATION [PROPERTY=VALUE...]
#
# Shows what one camera measures that sends both eyes in each frame, such as a ZED. SOURCE and SINK
# replace those parts of the pipeline, and OUTPUT the preview.
set -euf
calibration=${1:?name the calibration file}
shift
exec gst-launch-1.0 -e ${SOURCE:-v4l2src device=/dev/video0} ! \
    cudastereo layout=side-by-side calibration="$calibration" output="${OUTPUT:-preview}" "$@" ! \
    ${SINK:-queue max-size-buffers=2 ! videoconvert ! autovideosink}
