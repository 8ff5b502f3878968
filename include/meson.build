public_include = include_directories('.')
install_subdir('cudavision', install_dir: get_option('includedir'))
