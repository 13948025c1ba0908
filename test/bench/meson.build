opencv = dependency('opencv4', required: get_option('opencv'), include_type: 'system')

executable(
  'clops-bench',
  files('check.cpp', 'limits.cpp', 'main.cpp'),
  files(
    'cases/camera.cpp',
    'cases/movement.cpp',
    'cases/pointwise.cpp',
    'cases/sampling.cpp',
    'cases/window.cpp',
  ),
  opencv.found() ? files('opencv.cpp') : [],
  cpp_args: '-DCLOPS_BENCH_OPENCV=@0@'.format(opencv.found()),
  dependencies: [clops_dep, dependency('CLI11', include_type: 'system'), opencv],
  override_options: ['optimization=2'],
)
