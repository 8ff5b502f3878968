subdir('support')
subdir('library')
subdir('elements')
