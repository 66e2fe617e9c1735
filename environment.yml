# The course from conda-forge. Versions live in pyproject.toml alone: pip checks these packages
# against it, and adds the few that are not listed here.
name: lecturelib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python
  - anywidget
  - ipywidgets
  - jupyterlab
  - matplotlib-base
  - numpy
  - pandas
  - python-calamine
  - scikit-learn
  - scipy
  - tqdm
  - pip
  - pip:
      - --editable .
