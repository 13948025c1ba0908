catch2 = dependency('catch2', version: '>=2.13', include_type: 'system')

# Each family is a file, a tag and a test, so that `meson test` runs them side by side. The
# slowest come first.
families = [
  'convolution',
  'product',
  'tuning',
  'network',
  'filter',
  'neighbourhood',
  'resize',
  'reduce',
  'normalise',
  'resample',
  'arithmetic',
  'activation',
  'math',
  'logic',
  'accumulate',
  'custom',
  'pool',
  'depthwise',
  'warp',
  'movement',
  'blocks',
  'gather',
  'colour',
  'preprocess',
  'outputs',
  'points',
  'features',
  'statistics',
  'fusion',
  'trees',
  'ragged',
  'convert',
  'views',
  'overlap',
  'plan',
  'source',
  'context',
  'sharing',
  'cache',
  'faults',
  'errors',
  'validate',
  'core',
]

# The optional headers are tested if their libraries are there.
optional = []
opencv = dependency('opencv4', required: get_option('opencv'), include_type: 'system')
if opencv.found()
  families += 'opencv'
  optional += [opencv.partial_dependency(compile_args: true), cpp.find_library('opencv_core')]
endif
if cpp.has_header('dlpack/dlpack.h')
  families += 'dlpack'
endif

sources = files(
  'support/devices.cpp',
  'support/factors.cpp',
  'support/memory.cpp',
  'support/random.cpp',
  'support/rig.cpp',
  'support/shim.cpp',
  'support/sweep.cpp',
)
foreach family : families
  sources += files(family + '.cpp')
endforeach

shim = ['-include', meson.current_source_dir() / 'support/shim.hpp']

# Catch2 2 compiles its runner here, which it cannot do after the precompiled header.
runner = static_library(
  'runner',
  'support/main.cpp',
  dependencies: catch2,
  override_options: ['optimization=0'],
)

# The references whose speed matters.
references = static_library(
  'references',
  'reference/product.cpp',
  override_options: ['optimization=2'],
)

# Only the tests of threads, to build with ThreadSanitizer.
executable(
  'clops-threads',
  files('context.cpp', 'sharing.cpp', 'support/devices.cpp', 'support/shim.cpp'),
  cpp_args: shim,
  dependencies: [clops_dep, catch2],
  link_whole: runner,
  build_by_default: false,
)

clops_test = executable(
  'clops-test',
  sources,
  cpp_pch: 'support/precompiled.hpp',
  cpp_args: shim,
  dependencies: [clops_dep, catch2, optional],
  link_whole: runner,
  link_with: references,
  # Quick to build, and quick enough for the references.
  override_options: ['optimization=' + (get_option('optimization') == '0' ? '0' : 'g')],
)

foreach family : families
  tag = '[@0@]'.format(family)
  test(family, clops_test, args: tag, suite: 'quick', timeout: 1200)
  test(
    family + '-full',
    clops_test,
    args: tag,
    env: ['CLOPS_TEST_FULL=1'],
    suite: 'full',
    timeout: 0,
  )
endforeach

# It needs a process of its own.
test('first', clops_test, args: '[first]', suite: 'quick')

control = static_library(
  'control',
  'compile_fail/cases.cpp',
  dependencies: clops_dep,
  override_options: ['optimization=0'],
)
test(
  'compile-fail',
  find_program('compile_fail/check.py'),
  args: meson.global_build_root(),
  depends: control,
  suite: 'quick',
  timeout: 1200,
)

add_test_setup('default', exclude_suites: 'full', env: ['CLOPS_CACHE=off'], is_default: true)
