foreach name : [
  'border',
  'colormap',
  'image',
]
  program = executable('test-' + name, name + '.c', dependencies: support, link_language: 'c')
  test(name, program, suite: 'library', protocol: 'tap', timeout: 300)
endforeach

calibration_samples = static_library('calibration-samples', 'calibration-samples.c',
  dependencies: support,
)
