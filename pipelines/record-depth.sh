#!/bin/sh
# Usage: record-depth.sh CALIBRATION FILE.gdp [PROPERTY=VALUE...]
#
# Records depth without loss, with its times, scale and intrinsics, until Ctrl-C. LEFT and RIGHT
# replace the cameras.
set -euf
calibration=${1:?name the calibration file} file=${2:?name the recording}
shift 2
exec gst-launch-1.0 -e \
    cudastereo name=s calibration="$calibration" output=depth "$@" ! queue ! \
    gdppay ! filesink location="$file" \
    ${LEFT:-v4l2src device=/dev/video0} ! s.sink_left \
    ${RIGHT:-v4l2src device=/dev/video2} ! s.sink_right
