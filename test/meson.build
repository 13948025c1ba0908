catch2 = dependency('catch2', version: '>=2.13', include_type: 'system')

# Each family is a file, a tag and a test, so that `meson test` runs them side by side.
families = ['filter', 'warp', 'resize', 'arithmetic']

sources = files(
  'support/devices.cpp',
  'support/memory.cpp',
  'support/random.cpp',
  'support/rig.cpp',
  'support/sweep.cpp',
)
foreach family : families
  sources += files(family + '.cpp')
endforeach

warnings = cpp.get_supported_arguments('-Wshadow', '-Wconversion')

# Catch2 2 compiles its runner here, which it cannot do after the precompiled header.
runner = static_library(
  'runner',
  'support/main.cpp',
  dependencies: catch2,
  override_options: ['optimization=0'],
)

clops_test = executable(
  'clops-test',
  sources,
  cpp_args: warnings,
  cpp_pch: 'support/precompiled.hpp',
  dependencies: [clops_dep, catch2],
  link_whole: runner,
  override_options: ['optimization=1'],
)

foreach family : families
  tag = '[@0@]'.format(family)
  test(family, clops_test, args: tag, suite: 'quick', timeout: 1200)
  test(family + '-full', clops_test, args: tag, suite: 'full', env: ['CLOPS_TEST_FULL=1'], timeout: 0)
endforeach

add_test_setup('default', exclude_suites: 'full', is_default: true)
