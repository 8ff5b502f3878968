library_sources += files('pass.c', 'pass-cpu.c', 'scratch.c', 'tile.c')
library_sources += files('morphology.c', 'morphology-cpu.c', 'morphology.cu', 'plan.c', 'window.c')
library_sources += files('blur.c', 'average-cpu.c', 'median-cpu.c', 'median.cu')
library_sources += files('average.cu', 'average-matrices.cu', 'average-strips.cu')
