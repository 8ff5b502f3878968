library_tests += {'color': files('color.c')}
