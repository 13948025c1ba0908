project(
  'clops',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=3',
    'buildtype=release',
    'pkgconfig.relocatable=true',
  ],
)

cpp = meson.get_compiler('cpp')

# The loader comes from the system. The headers do too, unless it has none.
libraries = [dependency('OpenCL', include_type: 'system'), dependency('threads')]
opencl = libraries
foreach header, package : {'CL/cl.h': 'OpenCL-Headers', 'CL/opencl.hpp': 'OpenCL-CLHPP'}
  if not cpp.has_header(header, dependencies: opencl)
    opencl += dependency(package, include_type: 'system')
  endif
endforeach

clops_dep = declare_dependency(include_directories: 'include', dependencies: opencl)
meson.override_dependency('clops', clops_dep)

# clops/interop/onnx.hpp also needs protobuf and ONNX's schema, which has no pkg-config file.
protobuf = dependency('protobuf', required: get_option('onnx'), include_type: 'system')
onnx_proto = cpp.find_library('onnx_proto', required: get_option('onnx'))
clops_onnx_dep = dependency('', required: false)
if protobuf.found() and onnx_proto.found()
  clops_onnx_dep = declare_dependency(dependencies: [clops_dep, onnx_proto, protobuf])
  meson.override_dependency('clops-onnx', clops_onnx_dep)
endif

if meson.is_subproject()
  subdir_done()
endif

add_project_arguments(cpp.get_supported_arguments('-Wshadow', '-Wconversion'), language: 'cpp')

subdir('include')
if get_option('examples')
  subdir('examples')
endif
if get_option('tests')
  subdir('test')
  subdir('test/checks')
  subdir('test/fuzz')
  subdir('test/onnx')
endif
if get_option('bench')
  subdir('test/bench')
endif
