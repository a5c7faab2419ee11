name: Aletheia
description: Fail a change that breaks a memory, with annotations and a summary.

inputs:
  dir:
    description: The folder that holds .aletheia/.
    default: "."
  since:
    description: >-
      Judge only the change since this revision. By default that is the base of a pull request
      or of a merge queue's group; on any other event, every memory is checked.
    default: ""
  strict:
    description: Give true to fail on doubts too.
    default: "false"
  audit:
    description: >-
      Give true to fail on what is out of date in CLAUDE.md and its kin too, or only to check
      nothing else.
    default: "false"
  python-version:
    description: The Python that runs Aletheia, 3.11 to 3.14. Other steps do not see it.
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install Aletheia
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action.sh" install

    - name: Verify memories
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_STRICT: ${{ inputs.strict }}
      run: bash "$GITHUB_ACTION_PATH/action.sh" check
