subdir('support')
subdir('library')
