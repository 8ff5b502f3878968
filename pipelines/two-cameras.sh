#!/bin/sh
# Usage: two-cameras.sh CALIBRATION [PROPERTY=VALUE...]
#
# Shows what two V4L2 cameras measure. LEFT, RIGHT and SINK replace those parts of the pipeline,
# as in LEFT="v4l2src device=/dev/video4 ! jpegdec". OUTPUT replaces the preview.
set -euf
calibration=${1:?name the calibration file}
shift
exec gst-launch-1.0 -e \
    cudastereo name=s calibration="$calibration" output="${OUTPUT:-preview}" "$@" ! \
    ${SINK:-queue max-size-buffers=2 ! videoconvert ! autovideosink} \
    ${LEFT:-v4l2src device=/dev/video0} ! s.sink_left \
    ${RIGHT:-v4l2src device=/dev/video2} ! s.sink_right
