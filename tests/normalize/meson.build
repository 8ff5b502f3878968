normalize_support = files('frames.c', 'reference.c')
library_tests += {
  'color': files('color.c'),
  'normalize-definitions': files('definitions.c') + normalize_support,
}
