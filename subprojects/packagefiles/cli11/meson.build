project('CLI11', version: '2.7.2', license: 'BSD-3-Clause')

cli11_dep = declare_dependency(include_directories: include_directories('include', is_system: true))
