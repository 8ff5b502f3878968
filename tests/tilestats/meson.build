library_tests += {
  'tilestats-cases': files('cases.c', 'results.c'),
  'tilestats-definitions': files('definitions.c', 'results.c'),
  'tilestats-gpu': files('gpu.c', 'results.c'),
}
element_tests += {
  'tilestats': files('element.c', 'results.c'),
  'tilestats-meta': files('meta.c'),
}
script_tests += {'tilestats-pipelines': files('pipelines.py')}
