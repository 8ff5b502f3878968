#!/usr/bin/env bash
# Usage: two-streams.sh CALIBRATION LEFT RIGHT [PROPERTY=VALUE...]
#
# Shows what two RTSP cameras or two video files measure. Where GStreamer has NVIDIA's decoders it
# prefers them, and the frames never leave the GPU. SINK replaces the end of the pipeline, and
# OUTPUT the preview.
set -euf
calibration=${1:?name the calibration file} left=${2:?name two streams} right=${3:?name two streams}
shift 3

sources=()
add_source() {
    case $1 in
    rtsp://* | rtsps://*) sources+=(rtspsrc location="$1" latency=200 ! application/x-rtp,media=video) ;;
    *) sources+=(filesrc location="$1") ;;
    esac
    sources+=(! decodebin ! "s.$2")
}
add_source "$left" sink_left
add_source "$right" sink_right

exec gst-launch-1.0 -e cudastereo name=s calibration="$calibration" output="${OUTPUT:-preview}" "$@" ! \
    ${SINK:-queue max-size-buffers=2 ! videoconvert ! autovideosink} "${sources[@]}"
