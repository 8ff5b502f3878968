foreach name : ['gpu']
  library_tests += {'stereo-' + name: files(name + '.c')}
endforeach
