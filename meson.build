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
# nvcc only warns of a host function, such as fmax(double, int), in device code, and drops the code.
add_project_arguments('-diag-error=20011,20013,20014,20015', language: 'cuda')

gpu_archs = get_option('gpu_archs')
foreach arch : gpu_archs
  add_project_arguments('-gencode=arch=compute_@0@,code=sm_@0@'.format(arch), language: 'cuda')
endforeach
add_project_arguments('-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1]),
                      language: 'cuda')

nvcc = meson.get_compiler('cuda')
assert(nvcc.version().version_compare('>= 12'), 'CUDA 12 or later is needed')
# nvcc names its toolkit's folders in quotes. Meson's own search knows only NVIDIA's layout.
cuda_includes = []
cuda_folders = []
nvcc_steps = run_command(nvcc.cmd_array(), '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true)
foreach quoted : nvcc_steps.stderr().replace('/bin/..', '').split('"')
  if quoted.startswith('-I') and quoted not in cuda_includes
    cuda_includes += quoted
  elif quoted.startswith('-L')
    cuda_folders += quoted.substring(2)
  endif
endforeach
# Static, so that the library loads on a machine with no NVIDIA software at all.
cudart = declare_dependency(
  compile_args: cuda_includes,
  dependencies: [cc.find_library('cudart_static', dirs: cuda_folders), cc.find_library('dl'),
                 cc.find_library('pthread'), cc.find_library('rt')],
).as_system()

glib = dependency('glib-2.0', version: '>= 2.64', include_type: 'system')
libm = cc.find_library('m')
openmp = dependency('openmp', language: 'c')

# What is installed must find dependencies that lie outside the system's folders.
rpath_folders = []
foreach name : ['glib-2.0', 'yaml-0.1'] + (get_option('plugin') ? ['gstreamer-cuda-1.0'] : [])
  folder = dependency(name).get_variable(pkgconfig: 'libdir')
  if not (folder.startswith('/usr/lib') or folder.startswith('/lib') or folder in rpath_folders)
    rpath_folders += folder
  endif
endforeach
dependency_rpath = ':'.join(rpath_folders)

subdir('include')
subdir('cuda')
import('pkgconfig').generate(libcudavision,
  description: 'Stereo depth, warps and image filters on CUDA',
)
meson.override_dependency('cudavision', cudavision)

if get_option('plugin')
  subdir('gst')
  if get_option('tests')
    subdir('tests')
    subdir('tests/install')
    subdir('bench')
  endif
endif
