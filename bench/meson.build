executable('cudavision-bench',
  files(
    'copy.c',
    'main.c',
    'timing.c',
  ),
  dependencies: support,
  link_language: 'c',
)
