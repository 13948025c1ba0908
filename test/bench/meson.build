opencv = dependency('opencv4', required: get_option('opencv'), include_type: 'system')
clblast = dependency('clblast', required: get_option('clblast'), include_type: 'system')

trials = static_library(
  'trials',
  files('check.cpp', 'check_vision.cpp', 'main.cpp'),
  files(
    'cases/camera.cpp',
    'cases/movement.cpp',
    'cases/pointwise.cpp',
    'cases/pool.cpp',
    'cases/product.cpp',
    'cases/reduction.cpp',
    'cases/sampling.cpp',
    'cases/vision.cpp',
    'cases/window.cpp',
  ),
  opencv.found() ? files('opencv.cpp') : [],
  clblast.found() ? files('clblast.cpp') : [],
  cpp_args: [
    '-DCLOPS_BENCH_OPENCV=@0@'.format(opencv.found()),
    '-DCLOPS_BENCH_CLBLAST=@0@'.format(clblast.found()),
  ],
  dependencies: [clops_dep, dependency('CLI11', include_type: 'system'), opencv, clblast],
  cpp_pch: 'pch/precompiled.hpp',
  # Quick to build.
  override_options: ['optimization=g'],
)

# The host's overheads are timed in this file. It comes first, so its optimised copies of the
# library's inline functions also serve the trials.
executable(
  'clops-bench',
  'limits.cpp',
  dependencies: clops_dep,
  link_whole: trials,
  override_options: ['optimization=2'],
)
