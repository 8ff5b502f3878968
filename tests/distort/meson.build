foreach name : ['geometry', 'sampling', 'gpu']
  library_tests += {'distort-' + name: files(name + '.c', 'support.c')}
endforeach
foreach name : ['element', 'metas']
  element_tests += {'distort-' + name: files(name + '.c', 'support.c', 'element-support.c')}
endforeach
