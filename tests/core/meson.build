foreach name : ['border', 'colormap', 'image']
  library_tests += {name: files(name + '.c')}
endforeach
