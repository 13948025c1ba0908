# What a user does: running the example programs, and building against the headers.

python = find_program('python3')

foreach group : ['Consumers', 'Readme']
  test(
    group.to_lower(),
    python,
    args: ['-B', files('test_consumers.py'), group],
    suite: 'consumers',
    timeout: 600,
  )
endforeach

if get_option('examples')
  foreach group : ['Steps', 'Files', 'Faults']
    test(
      'clops-image ' + group.to_lower(),
      python,
      args: ['-B', files('test_clops_image.py'), group],
      env: {'CLOPS_IMAGE': clops_image.full_path()},
      depends: clops_image,
      suite: 'examples',
      timeout: 600,
    )
  endforeach
endif
