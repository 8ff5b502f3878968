project('cudavision', 'c', 'cuda',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.3',
  default_options: ['buildtype=release', 'b_ndebug=if-release', 'warning_level=2',
                    'c_std=gnu11', 'cuda_std=c++17'],
)

cc = meson.get_compiler('c')
add_project_arguments('-Wno-unused-parameter', '-Wshadow', '-Wvla', language: 'c')
add_project_arguments('-Xcompiler=-fvisibility=hidden', language: 'cuda')

gpu_archs = get_option('gpu_archs')
foreach arch : gpu_archs
  add_project_arguments('-gencode=arch=compute_@0@,code=sm_@0@'.format(arch), language: 'cuda')
endforeach
add_project_arguments('-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1]),
                      language: 'cuda')

# Static, so that the library loads on a machine with no NVIDIA software at all.
cudart = dependency('cuda', version: '>= 12', static: true, include_type: 'system')
glib = dependency('glib-2.0', version: '>= 2.64', include_type: 'system')
libm = cc.find_library('m')
openmp = dependency('openmp', language: 'c')

subdir('include')
subdir('cuda')
subdir('gst')
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
