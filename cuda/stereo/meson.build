library_sources += files('match.c', 'params.c', 'scratch.c', 'stereo.c')
foreach stage : ['align', 'average', 'costs', 'fill', 'pixels', 'runs', 'speckles']
  library_sources += files('cpu' / stage + '.c', 'gpu' / stage + '.cu')
endforeach
library_sources += files('cpu/sweep.c', 'gpu/sweep-rows.cu', 'gpu/sweep-columns.cu')
