executable('cudavision-bench',
  files(
    'copy.c',
    'frames.c',
    'frames.cu',
    'main.c',
    'npp.c',
    'timing.c',
  ),
  dependencies: [support, dependency('dl')],
  link_language: 'c',
)
