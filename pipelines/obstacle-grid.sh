#!/usr/bin/env bash
# Usage: obstacle-grid.sh CALIBRATION [PROPERTY=VALUE...]
#
# Prints, five times a second, the metres to the nearest thing in each cell of a grid before two
# cameras; nan is a cell where nothing could be measured. The properties are those of cudastereo.
# GRID sets the cells, of which there can be 256, and LEFT and RIGHT replace the cameras.
set -euf -o pipefail
calibration=${1:?name the calibration file}
shift
gst-launch-1.0 -m cudastereo name=s calibration="$calibration" output=depth "$@" ! \
    cudatilestats stats=nearest ${GRID:-columns=8 rows=4} post-messages=true interval=200000000 ! \
    fakesink \
    ${LEFT:-v4l2src device=/dev/video0} ! s.sink_left \
    ${RIGHT:-v4l2src device=/dev/video2} ! s.sink_right |
    sed -un '/nearest-tiles/ { s/.*nearest-tiles=[^<]*< *< *//; s/ *> *>.*/\n/; s/ *>, [^<]*< */\n/g; s/(double)\|,//g; p }' |
    while read -r row; do
        [ -z "$row" ] || LC_ALL=C printf '%7.2f' $row
        echo
    done
