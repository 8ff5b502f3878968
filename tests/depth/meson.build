foreach name : ['geometry', 'sequences', 'gpu']
  library_tests += {'depth-' + name: files(name + '.c', 'measure.c')}
endforeach
