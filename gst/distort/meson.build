plugin_sources += files('element.c', 'map.c', 'metas.c', 'properties.c', 'warp.c')
