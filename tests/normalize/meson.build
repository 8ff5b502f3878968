normalize_support = files('frames.c', 'reference.c')
library_tests += {
  'color': files('color.c'),
  'normalize-cases': files('cases.c') + normalize_support,
  'normalize-definitions': files('definitions.c') + normalize_support,
}
element_tests += {'normalize': files('element.c') + normalize_support}
script_tests += {'normalize-pipelines': files('pipelines.py')}
