library_sources += files('error.c', 'format.c', 'image.c', 'memory.c')
library_sources += files('border.c', 'color.c', 'layer.c')
