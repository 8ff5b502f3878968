foreach name : ['matching', 'streaming', 'cameras', 'depth', 'data']
  element_tests += {'stereo-' + name: files(name + '.c', 'eyes.c')}
endforeach
common_tests += {'stored-forms': files('stored-forms.c')}
script_tests += {'stereo-pipelines': files('pipelines.py')}
