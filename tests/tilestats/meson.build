library_tests += {
  'tilestats-cases': files('cases.c', 'results.c'),
  'tilestats-definitions': files('definitions.c', 'results.c'),
  'tilestats-gpu': files('gpu.c', 'results.c'),
}
element_tests += {
  'tilestats': files('element.c', 'results.c'),
  'tilestats-meta': files('meta.c'),
}

test('tilestats-pipelines', find_program('python3'), args: ['-B', files('pipelines.py')],
  suite: 'element',
  env: {'GST_PLUGIN_PATH': plugin_folder, 'GST_REGISTRY': meson.project_build_root() / 'registry.bin'},
  depends: plugin,
  timeout: 300,
)
