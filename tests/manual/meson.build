# The programs see only what is installed.
manual_programs = [
  executable('library-depth', '../../pipelines/library-depth.c', dependencies: cudavision),
  executable('app-depth', '../../pipelines/app-depth.c',
    include_directories: public_include,
    dependencies: [dependency('gstreamer-app-1.0', include_type: 'system'),
                   dependency('gstreamer-video-1.0', include_type: 'system')],
  ),
]

foreach name : ['pages', 'programs', 'copies']
  test('manual-' + name, find_program('python3'), args: ['-B', files(name + '.py')],
    suite: 'manual',
    env: plugin_environment,
    workdir: meson.current_build_dir(),
    depends: [plugin, manual_programs],
    timeout: 300,
  )
endforeach
