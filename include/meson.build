# Installs the headers, with the files by which pkg-config and CMake find them.

includedir = get_option('prefix') / get_option('includedir')
datadir = get_option('prefix') / get_option('datadir')
cmakedir = datadir / 'cmake/clops'

# kernels/ goes inside clops/, so the registry, which includes it, needs shorter paths.
install_subdir('clops', install_dir: includedir, exclude_files: 'core/registry.hpp')
install_subdir('../kernels', install_dir: includedir / 'clops')
custom_target(
  input: 'clops/core/registry.hpp',
  output: 'registry.hpp',
  command: [
    find_program('python3'),
    '-c',
    'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().replace(b"../../../", b"../"))',
  ],
  feed: true,
  capture: true,
  install: true,
  install_dir: includedir / 'clops/core',
)
install_data('../LICENSE', install_dir: datadir / 'doc/clops')

import('pkgconfig').generate(
  name: 'clops',
  description: 'OpenCL operators for images and neural networks, as C++20 headers',
  libraries: libraries,
  install_dir: get_option('datadir') / 'pkgconfig',
)

foreach name : ['clops-config.cmake', 'clops-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'includedir': includedir,
      'cmakedir': cmakedir,
    },
    install_dir: cmakedir,
  )
endforeach
