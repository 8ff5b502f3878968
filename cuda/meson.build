library_sources = []
library_dependencies = [cudart, glib, libm, openmp]

subdir('core')
subdir('calibration')
subdir('colormap')
subdir('distort')
subdir('stereo')
subdir('depth')
subdir('normalize')
subdir('tilestats')
subdir('neighbourhood')

library_include = [public_include, include_directories('.')]

# Tests and the benchmark link this archive, to reach single stages as well as the API.
library_archive = static_library('cudavision-internal', library_sources,
  include_directories: library_include,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
# nvcc's launch stubs call into the C++ runtime.
library_dependencies += cc.find_library('stdc++')
cudavision_internal = declare_dependency(
  link_with: library_archive,
  include_directories: library_include,
  dependencies: library_dependencies,
)

libcudavision = shared_library('cudavision',
  link_whole: library_archive,
  link_language: 'c',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: library_dependencies,
  version: meson.project_version(),
  install: true,
  install_rpath: dependency_rpath,
)
cudavision = declare_dependency(link_with: libcudavision, include_directories: public_include)
