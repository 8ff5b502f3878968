library_sources += files('colormap.c')
