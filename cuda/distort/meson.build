library_sources += files('camera.c', 'cpu.c', 'distort.c', 'distort.cu', 'points.c', 'settings.c')
