library_sources += files('match.c', 'params.c', 'scratch.c', 'stereo.c')
library_sources += files('cpu/average.c', 'cpu/fill.c', 'cpu/paths.c', 'cpu/pixels.c', 'cpu/speckles.c')
library_sources += files('gpu/average.cu', 'gpu/fill.cu', 'gpu/paths.cu', 'gpu/pixels.cu',
                         'gpu/speckles.cu')
