# The base class is tested through a filter of its own.
common_tests += {'filter': files('filter.c', 'invert.c', 'invert.cu')}
common_tests += {'hostcopy': files('hostcopy.c')}
