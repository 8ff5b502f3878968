library_sources += files('cpu.c', 'layout.c', 'measure.cu', 'overlay.c', 'overlay.cu', 'plan.c',
  'tilestats.c')
