# The tools that ./dev installs where the system has none new enough.
name: cudavision
channels:
  - conda-forge
dependencies:
  - gstreamer=1.28.3
  - gst-plugins-base
  - gst-plugins-good
  - gst-plugins-bad
  - meson
  - ninja
  - pkg-config
  - libpng
  - yaml
  # For the Python programs in pipelines/.
  - pygobject
  - numpy
  # gstreamer-cuda-1.0.pc requires these four.
  - libgl-devel
  - libegl-devel
  - zlib
  - expat
