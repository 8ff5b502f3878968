library_tests += {
  'morphology': files('morphology.c', 'support.c'),
  'blur': files('blur.c', 'support.c'),
}
