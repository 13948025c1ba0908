# `run` builds the fuzzers. This target only gives their commands to clang-tidy and to editors.
fuzzers = files('cache.cpp', 'npy.cpp')
if clops_onnx_dep.found()
  fuzzers += files('onnx.cpp')
endif
static_library(
  'fuzzers',
  fuzzers,
  dependencies: [clops_dep, clops_onnx_dep],
  build_by_default: false,
)
