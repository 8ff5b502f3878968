common_sources = files(
  'border.c',
  'caps.c',
  'cudamemory.c',
  'description.c',
  'device.c',
  'filter.c',
  'flights.c',
  'format.c',
  'job.c',
  'metas.c',
  'pinned.c',
  'pool.c',
  'positions.c',
  'report.c',
  'settings.c',
  'tensor.c',
)

analytics = dependency('gstreamer-analytics-1.0', version: '>= 1.24', include_type: 'system')
gstreamer = declare_dependency(dependencies: [gstreamer, analytics])
