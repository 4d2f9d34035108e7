# Save this as .github/workflows/repairkit.yml, and add a step that puts repairkit on the PATH.
name: repairkit
on: [push, pull_request]
permissions:
  actions: read # In a private repository, the upload needs this to read its own run.
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Status 1 means warnings, which are for the upload to show. Status 2 is an error.
      - run: repairkit check --format sarif > repairkit.sarif || test $? = 1
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: repairkit.sarif
          category: repairkit
