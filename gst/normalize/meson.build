plugin_sources += files('element.c', 'meta.c', 'negotiation.c', 'properties.c')
