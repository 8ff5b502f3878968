# Source this in bash to use the unpacked bundle.
CUDAVISION_BUNDLE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export CUDAVISION_BUNDLE
export PATH=$CUDAVISION_BUNDLE/bin:$PATH
export LD_LIBRARY_PATH=$CUDAVISION_BUNDLE/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export GST_PLUGIN_SYSTEM_PATH=$CUDAVISION_BUNDLE/lib/gstreamer-1.0
export GST_PLUGIN_SCANNER=$CUDAVISION_BUNDLE/libexec/gst-plugin-scanner
export GST_REGISTRY=$CUDAVISION_BUNDLE/registry.bin
