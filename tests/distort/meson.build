foreach name : ['geometry', 'sampling', 'gpu']
  library_tests += {'distort-' + name: files(name + '.c', 'support.c')}
endforeach
