library_sources += files('colormap.c', 'colormap.cu')
