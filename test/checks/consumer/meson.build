project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'debug=false'])

executable('app', 'hello.cpp', dependencies: dependency('clops', version: '>=0.1'), install: true)
