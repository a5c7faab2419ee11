name: Aletheia
description: Fail a change that breaks a memory, with annotations and a summary.

inputs:
  dir:
    description: The folder that holds .aletheia/.
    default: "."
  since:
    description: >-
      Judge only the change since this revision. By default that is the base of a pull request;
      on any other event, every memory is checked.
    default: ""
  python-version:
    description: The Python that runs Aletheia, 3.11 or later. Other steps do not see it.
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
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
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_SINCE: ${{ inputs.since }}
      run: bash "$GITHUB_ACTION_PATH/action.sh" check
