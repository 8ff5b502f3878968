plugin_sources += files('base.c', 'blur.c', 'morphology.c')
