bench_sources = run_command('sh', '-c', 'cd "$0"; ls *.c *.cu | grep -v ^demo.c', meson.current_source_dir(), check: true).stdout().split()
executable('cudavision-bench', bench_sources,
  dependencies: [element_support, dependency('dl')],
  link_language: 'c',
)
executable('cudavision-demo', 'demo.c', 'stereo-matcher.c', 'timing.c',
  dependencies: support,
  link_language: 'c',
)
