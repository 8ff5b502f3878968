# As in cuda-calls.c.
wrapped = [
  'cudaDeviceGetAttribute', 'cudaEventCreateWithFlags', 'cudaEventDestroy',
  'cudaEventElapsedTime', 'cudaEventQuery', 'cudaEventRecord', 'cudaEventSynchronize', 'cudaFree',
  'cudaFreeHost', 'cudaFuncGetAttributes', 'cudaFuncSetAttribute', 'cudaGetDevice',
  'cudaGetDeviceCount', 'cudaHostAlloc', 'cudaLaunchKernelExC', 'cudaMalloc', 'cudaMemGetInfo',
  'cudaMemcpy2DAsync', 'cudaMemcpyAsync', 'cudaMemsetAsync', 'cudaStreamCreateWithFlags',
  'cudaStreamDestroy', 'cudaStreamSynchronize', 'cudaStreamWaitEvent', 'gst_cuda_stream_new',
]
faults = executable('test-faults',
  files('bad-input.c', 'crowd.c', 'cuda-calls.c', 'cuda-failures.c', 'glib-locks.c', 'main.c',
        'soak.c', 'subjects.c', 'upheaval.c'),
  objects: plugin.extract_all_objects(recursive: false),
  dependencies: [element_support, gst_common],
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
  link_language: 'c',
)
foreach name : ['soak', 'crowd', 'upheaval', 'cuda-failures', 'bad-input']
  test('faults-' + name, faults, args: ['-r', '/' + name], suite: 'faults', protocol: 'tap',
       timeout: 300,
       env: {'GST_TRACERS': 'leaks', 'OMP_WAIT_POLICY': 'passive',
             'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0',
             'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'})
endforeach
