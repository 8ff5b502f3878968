foreach name : ['matching', 'streaming', 'cameras', 'depth', 'data']
  element_tests += {'stereo-' + name: files(name + '.c', 'eyes.c')}
endforeach
common_tests += {'stored-forms': files('stored-forms.c')}

test('stereo-pipelines', find_program('python3'), args: ['-B', files('pipelines.py')],
  suite: 'element',
  env: {'GST_PLUGIN_PATH': plugin_folder, 'GST_REGISTRY': meson.project_build_root() / 'registry.bin'},
  depends: plugin,
  timeout: 300,
)
