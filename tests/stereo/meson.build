foreach name : ['api', 'cases', 'data', 'gpu']
  library_tests += {'stereo-' + name: files(name + '.c')}
endforeach
