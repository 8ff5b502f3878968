library_sources += files(
  'depth.c',
  'diagnose.c',
  'inspector.c',
  'rectifier.c',
  'stages.c',
  'stages.cu',
)
