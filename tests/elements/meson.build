plugin_environment = environment()
plugin_environment.prepend('GST_PLUGIN_PATH', plugin_folder)
plugin_environment.set('GST_REGISTRY', meson.project_build_root() / 'registry.bin')

# The base class is tested through a filter of its own, linked in place of the plugin.
filter_test = executable('test-element-filter', 'filter.c', 'invert.c', 'invert.cu',
  dependencies: [element_support, gst_common,
                 dependency('gstreamer-controller-1.0', include_type: 'system')],
  link_language: 'c',
)
test('element-filter', filter_test, suite: 'elements', protocol: 'tap', timeout: 300,
     env: plugin_environment)

foreach name : [
]
  program = executable('test-element-' + name, name + '.c',
    dependencies: element_support,
    link_language: 'c',
  )
  test('element-' + name, program, suite: 'elements', protocol: 'tap', timeout: 300,
       env: plugin_environment, depends: plugin)
endforeach

test('element-calibration-properties',
  executable('test-element-calibration-properties', 'calibration-properties.c',
    dependencies: [support, gst_common],
    link_with: calibration_samples,
    link_language: 'c',
  ),
  suite: 'elements', protocol: 'tap', timeout: 300,
)
