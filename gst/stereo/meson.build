plugin_sources += files(
  'element.c',
  'frames.c',
  'links.c',
  'matcher.c',
  'matching-properties.c',
  'monitor.c',
  'outlet.c',
  'packing.c',
  'pad.c',
  'pairing.c',
  'settings.c',
  'warnings.c',
)
