#!/bin/sh
# Usage: rgbd.sh CALIBRATION COLOUR.gdp DEPTH.gdp [PROPERTY=VALUE...]
#
# Records colour and depth that line up pixel for pixel; frames that belong together have the same
# timestamp. LEFT and RIGHT replace the cameras. The properties are the calibration's, such as
# baseline, and go to both elements; STEREO holds those of cudastereo alone, such as min-depth.
set -euf
calibration=${1:?name the calibration file} colour=${2:?name two files} depth=${3:?name two files}
shift 3
exec gst-launch-1.0 -e \
    cudastereo name=s calibration="$calibration" output=depth ${STEREO:-} "$@" ! queue ! \
    gdppay ! filesink location="$depth" \
    ${LEFT:-v4l2src device=/dev/video0} ! tee name=left \
    left. ! queue ! s.sink_left \
    left. ! queue ! cudadistort camera=left calibration="$calibration" "$@" ! \
    gdppay ! filesink location="$colour" \
    ${RIGHT:-v4l2src device=/dev/video2} ! s.sink_right
