# The hooks use the kc on the PATH. A source may read any file, so the first two run on every commit and take
# every tracked source below their `args`.
- id: kc-compile
  name: kc compile
  description: Brings the generated files up to date, and fails until git has all of them.
  language: system
  entry: kc compile --tracked
  args: [.]
  always_run: true
  pass_filenames: false
- id: kc-check
  name: kc check
  description: Reports mistakes, and writes nothing.
  language: system
  entry: kc check --tracked
  args: [.]
  always_run: true
  pass_filenames: false
- id: kc-fmt
  name: kc fmt
  description: Lays the sources out.
  language: system
  entry: kc fmt
  files: \.kc$
