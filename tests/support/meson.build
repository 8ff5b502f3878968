support_include = include_directories('..')
support_dependencies = [cudavision_internal, dependency('libpng', include_type: 'system')]
support = declare_dependency(
  link_with: static_library('support',
    files('cameras.c', 'data-sets.c', 'images.c', 'png-files.c', 'scene.c', 'score.c', 'valid.c',
          'wall.c'),
    include_directories: support_include,
    dependencies: support_dependencies,
  ),
  include_directories: support_include,
  dependencies: support_dependencies,
)

element_dependencies = [support, gstreamer]
foreach name : ['gstreamer-app', 'gstreamer-check', 'gstreamer-controller']
  element_dependencies += dependency(name + '-1.0', include_type: 'system')
endforeach
element_support = declare_dependency(
  link_with: static_library('element-support', files('buffers.c', 'rig.c'),
    dependencies: element_dependencies,
  ),
  dependencies: element_dependencies,
)
