library_sources += files('cpu.c', 'distort.c', 'distort.cu', 'points.c', 'settings.c')
