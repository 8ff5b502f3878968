#!/bin/sh
# Usage: send-depth.sh CALIBRATION ADDRESS PORT [PROPERTY=VALUE...]
#
# Serves depth, unencrypted, to whoever connects to this address of this machine; see
# receive-depth.sh. A receiver that falls behind skips frames. LEFT and RIGHT replace the cameras.
set -euf
calibration=${1:?name the calibration file} address=${2:?name an address} port=${3:?name a port}
shift 3
exec gst-launch-1.0 -e \
    cudastereo name=s calibration="$calibration" output=depth "$@" ! queue max-size-buffers=2 ! \
    gdppay ! tcpserversink host="$address" port="$port" sync=false buffers-soft-max=8 \
    recover-policy=latest \
    ${LEFT:-v4l2src device=/dev/video0} ! s.sink_left \
    ${RIGHT:-v4l2src device=/dev/video2} ! s.sink_right
