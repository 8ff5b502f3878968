normalize_support = files('frames.c', 'reference.c')
library_tests += {
  'color': files('color.c'),
  'normalize-cases': files('cases.c') + normalize_support,
  'normalize-definitions': files('definitions.c') + normalize_support,
}
element_tests += {'normalize': files('element.c') + normalize_support}

test('normalize-pipelines', find_program('python3'), args: ['-B', files('pipelines.py')],
  suite: 'element',
  env: {'GST_PLUGIN_PATH': plugin_folder, 'GST_REGISTRY': meson.project_build_root() / 'registry.bin'},
  depends: plugin,
)
