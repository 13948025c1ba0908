if not clops_onnx_dep.found()
  subdir_done()
endif

nodes = executable(
  'clops-onnx-node',
  'nodes.cpp',
  dependencies: [clops_onnx_dep, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=0'],
)
# It is skipped unless CLOPS_ONNX_CASES names a folder of cases.
test('onnx-node', nodes, suite: 'quick', timeout: 1200)
