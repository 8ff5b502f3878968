executable('cudavision-bench',
  files(
    'copy.c',
    'frames.c',
    'frames.cu',
    'main.c',
    'npp.c',
    'pipeline.c',
    'timing.c',
  ),
  dependencies: [element_support, dependency('dl')],
  link_language: 'c',
)
