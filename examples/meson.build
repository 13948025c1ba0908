executable('hello', 'hello.cpp', dependencies: clops_dep)

clops_image = executable(
  'clops-image',
  files(
    'image/arithmetic.cpp',
    'image/command_line.cpp',
    'image/files.cpp',
    'image/lazy.cpp',
    'image/main.cpp',
    'image/npy.cpp',
    'image/png_jpeg.cpp',
    'image/resize.cpp',
    'image/spatial.cpp',
  ),
  dependencies: [
    clops_dep,
    dependency('CLI11', include_type: 'system'),
    dependency('libexif', include_type: 'system'),
    dependency('stb', include_type: 'system'),
  ],
  # The device and stb do the work. Optimising the code between them only slows the build.
  override_options: ['optimization=0'],
)
