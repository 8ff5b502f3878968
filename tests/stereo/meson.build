foreach name : ['api', 'cases', 'data', 'gpu', 'stages']
  library_tests += {'stereo-' + name: files(name + '.c')}
endforeach
