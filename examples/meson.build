cli11 = dependency('CLI11', include_type: 'system')

executable('hello', 'hello.cpp', dependencies: clops_dep)

# Quick to build. At 3, g++ 12 gives a false warning in CLI11.
timed = {'dependencies': [clops_dep, cli11], 'override_options': ['optimization=1']}
camera = executable('camera', 'camera.cpp', kwargs: timed)
stream = executable('stream', 'stream.cpp', kwargs: timed)

# The device and stb do the work. Optimising the code between them only slows the build.
unoptimised = ['optimization=0']

common = static_library(
  'common',
  files(
    'common/exif.cpp',
    'common/files.cpp',
    'common/image_files.cpp',
    'common/npy.cpp',
    'common/png_jpeg.cpp',
  ),
  dependencies: [
    clops_dep,
    dependency('libexif', include_type: 'system'),
    dependency('stb', include_type: 'system'),
  ],
  override_options: unoptimised,
)

clops_image = executable(
  'clops-image',
  files(
    'image/arithmetic.cpp',
    'image/colour.cpp',
    'image/command_line.cpp',
    'image/features.cpp',
    'image/functions.cpp',
    'image/lazy.cpp',
    'image/main.cpp',
    'image/morphology.cpp',
    'image/movement.cpp',
    'image/resize.cpp',
    'image/spatial.cpp',
    'image/statistics.cpp',
  ),
  cpp_pch: 'image/precompiled.hpp',
  dependencies: [clops_dep, cli11],
  link_with: common,
  override_options: unoptimised,
)

track = executable(
  'track',
  files('track/drawing.cpp', 'track/main.cpp'),
  dependencies: [clops_dep, cli11],
  link_with: common,
  override_options: unoptimised,
)

if clops_onnx_dep.found()
  executable(
    'clops-onnx',
    files('onnx/command_line.cpp', 'onnx/inputs.cpp', 'onnx/main.cpp', 'onnx/photo.cpp'),
    dependencies: [clops_onnx_dep, cli11],
    link_with: common,
    override_options: unoptimised,
  )
endif

mpi = dependency('mpi', language: 'cpp', required: get_option('mpi'), include_type: 'system')
if mpi.found()
  clops_mpi = executable(
    'clops-mpi',
    'mpi/main.cpp',
    # It uses only the C interface.
    cpp_args: ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX'],
    dependencies: [clops_dep, cli11, mpi],
    link_with: common,
    override_options: unoptimised,
  )
endif
