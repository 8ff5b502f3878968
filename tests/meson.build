subdir('support')

# Each folder adds its programs to these, as name: sources.
library_tests = {}
element_tests = {}
# These link the elements' shared code in place of loading the plugin.
common_tests = {}
# Python programs, which load the plugin.
script_tests = {}

subdir('core')
subdir('common')
subdir('calibration')
subdir('stereo')
subdir('stereo-element')
subdir('depth')
subdir('distort')
subdir('normalize')
subdir('tilestats')
subdir('neighbourhood')
subdir('faults')

plugin_environment = environment()
plugin_environment.prepend('GST_PLUGIN_PATH', plugin_folder)
plugin_environment.set('GST_REGISTRY', meson.project_build_root() / 'registry.bin')
# Tests run side by side, and OpenMP threads that spin would starve each other.
plugin_environment.set('OMP_WAIT_POLICY', 'passive')

foreach kind : [
  ['library', library_tests, support],
  ['element', element_tests, element_support],
  ['common', common_tests, [element_support, gst_common]],
]
  foreach name, sources : kind[1]
    program = executable('test-@0@-@1@'.format(kind[0], name), sources,
                         dependencies: kind[2], link_language: 'c')
    test('@0@-@1@'.format(kind[0], name), program, suite: kind[0], protocol: 'tap', timeout: 300,
         env: plugin_environment, depends: plugin)
  endforeach
endforeach

foreach name, script : script_tests
  test(name, find_program('python3'), args: ['-B', script], suite: 'element', timeout: 300,
       env: plugin_environment, depends: plugin)
endforeach

subdir('manual')
