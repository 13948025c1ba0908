# What a user does: running the example programs, and building against the headers.

python = find_program('python3')

foreach group : ['Checkout', 'Installed', 'Readme']
  test(
    group.to_lower(),
    python,
    args: ['-B', files('test_consumers.py'), group],
    env: {'CLOPS_HAS_ONNX': clops_onnx_dep.found().to_string()},
    suite: 'consumers',
    timeout: 600,
  )
endforeach

manual = ['-B', files('test_manual.py')]
foreach group : ['Fragments', 'Links', 'Reference', 'Extending', 'Tutorial']
  test('manual ' + group.to_lower(), python, args: manual + group, suite: 'manual', timeout: 600)
endforeach
test(
  'manual-full',
  python,
  args: manual + 'Reference',
  env: ['CLOPS_TEST_FULL=1'],
  suite: 'full',
  timeout: 0,
)

if get_option('examples')
  foreach group : ['steps', 'files', 'faults']
    test(
      'clops-image ' + group,
      python,
      args: ['-B', files('test_image_' + group + '.py')],
      env: {'CLOPS_IMAGE': clops_image.full_path()},
      depends: clops_image,
      suite: 'examples',
      timeout: 600,
    )
  endforeach
  foreach name, program : {'camera': camera, 'stream': stream, 'track': track}
    test(
      name,
      python,
      args: ['-B', files('test_' + name + '.py')],
      env: ['CLOPS_@0@=@1@'.format(name.to_upper(), program.full_path())],
      depends: program,
      suite: 'examples',
      timeout: 600,
    )
  endforeach
  mpiexec = find_program('mpiexec', required: false)
  if mpi.found() and mpiexec.found()
    test(
      'clops-mpi',
      python,
      args: ['-B', files('test_mpi.py')],
      env: {'CLOPS_MPI': clops_mpi.full_path(), 'MPIEXEC': mpiexec.full_path()},
      depends: clops_mpi,
      suite: 'examples',
      timeout: 600,
    )
  endif
endif
