library_sources += files('lens.c', 'matrix.c')
