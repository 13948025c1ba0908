project(
  'clops',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'buildtype=release'],
)

cpp = meson.get_compiler('cpp')

# The loader comes from the system. The headers do too, unless it has none.
opencl = [dependency('OpenCL'), dependency('threads')]
if not cpp.has_header('CL/cl.h', dependencies: opencl)
  opencl += dependency('OpenCL-Headers', fallback: ['opencl-headers', 'opencl_headers_dep'])
endif
if not cpp.has_header('CL/opencl.hpp', dependencies: opencl)
  opencl += dependency('OpenCL-CLHPP', fallback: ['opencl-clhpp', 'opencl_clhpp_dep'])
endif

clops_dep = declare_dependency(include_directories: 'include', dependencies: opencl)
meson.override_dependency('clops', clops_dep)

if not meson.is_subproject()
  if get_option('examples')
    subdir('examples')
  endif
  if get_option('tests')
    subdir('test')
  endif
  if get_option('bench')
    subdir('test/bench')
  endif
endif
