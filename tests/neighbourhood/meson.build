library_tests += {
  'morphology': files('morphology.c', 'support.c'),
  'blur': files('blur.c', 'support.c'),
}
element_tests += {'neighbourhood': files('elements.c', 'support.c')}
