library_sources += files('error.c', 'format.c', 'image.c', 'memory.c')
