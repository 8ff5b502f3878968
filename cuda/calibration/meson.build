library_sources += files(
  'camera-keys.c', 'document.c', 'fit.c', 'framing.c', 'lens-marker.c', 'lens.c', 'load.c',
  'matrix.c', 'node.c', 'packed.c', 'parse-ini.c', 'parse-xml.c', 'parse-yaml.c', 'pose.c',
  'read-depthai.c', 'read-euroc.c', 'read-kalibr.c', 'read-kitti.c', 'read-middlebury.c',
  'read-opencv.c', 'read-ros.c', 'read-zed.c', 'rectify.c',
)
library_dependencies += dependency('yaml-0.1', include_type: 'system')
