project('OpenCL-CLHPP', version: '2024.10.24', license: 'Apache-2.0')

opencl_clhpp_dep = declare_dependency(include_directories: include_directories('include', is_system: true))
