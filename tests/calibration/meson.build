common_tests += {'calibration-properties': files('properties.c', 'samples.c')}
