gstreamer = []
foreach name : ['gstreamer', 'gstreamer-base', 'gstreamer-video', 'gstreamer-cuda',
                'gstreamer-analytics']
  gstreamer += dependency(name + '-1.0', version: '>= 1.24', include_type: 'system')
endforeach
gstreamer = declare_dependency(dependencies: gstreamer, compile_args: '-DGST_USE_UNSTABLE_API')

subdir('common')
gst_common = declare_dependency(
  link_with: static_library('gstcvis-common', common_sources, 'calibration-properties.c',
    dependencies: [gstreamer, cudavision_internal],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: include_directories('.'),
  dependencies: [gstreamer, cudavision_internal],
)

plugin_sources = files('plugin.c')
subdir('stereo')
subdir('distort')
subdir('normalize')
subdir('tilestats')
subdir('neighbourhood')

# The plugin holds its own copy of the library, so that it is one file with one CUDA runtime.
plugin = shared_module('gstcudavision', plugin_sources,
  c_args: ['-DPACKAGE="cudavision"', '-DPACKAGE_VERSION="@0@"'.format(meson.project_version())],
  dependencies: gst_common,
  gnu_symbol_visibility: 'hidden',
  link_language: 'c',
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,--no-undefined'],
  install: true,
  install_rpath: dependency_rpath,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
plugin_folder = meson.current_build_dir()
