library_sources += files('normalize.c', 'plan.c', 'surface.c', 'recipe.c', 'convert.c', 'range.c')
library_sources += files('convert.cu', 'aligned.cu', 'range.cu')
