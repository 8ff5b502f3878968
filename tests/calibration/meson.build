foreach name : ['data', 'files', 'fuzz', 'lens', 'rectify']
  library_tests += {'calibration-' + name: files(name + '.c', 'samples.c')}
endforeach
common_tests += {'calibration-properties': files('properties.c', 'samples.c')}
