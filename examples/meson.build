cli11 = dependency('CLI11', include_type: 'system')

executable('hello', 'hello.cpp', dependencies: clops_dep)
camera = executable(
  'camera',
  'camera.cpp',
  dependencies: [clops_dep, cli11],
  # Quick to build. At 3, g++ 12 gives a false warning in CLI11.
  override_options: ['optimization=1'],
)

clops_image = executable(
  'clops-image',
  files(
    'image/arithmetic.cpp',
    'image/colour.cpp',
    'image/command_line.cpp',
    'image/exif.cpp',
    'image/features.cpp',
    'image/files.cpp',
    'image/functions.cpp',
    'image/lazy.cpp',
    'image/main.cpp',
    'image/morphology.cpp',
    'image/movement.cpp',
    'image/npy.cpp',
    'image/png_jpeg.cpp',
    'image/resize.cpp',
    'image/spatial.cpp',
  ),
  cpp_pch: 'image/precompiled.hpp',
  dependencies: [
    clops_dep,
    cli11,
    dependency('libexif', include_type: 'system'),
    dependency('stb', include_type: 'system'),
  ],
  # The device and stb do the work. Optimising the code between them only slows the build.
  override_options: ['optimization=0'],
)
