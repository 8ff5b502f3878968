plugin_sources += files('element.c', 'message.c', 'meta.c', 'properties.c', 'regions.c')
