# conda env create --file envs/cuda.yaml
name: mealflow-cuda
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch-gpu=2.13.0
  - pip
  - pip:
      - --constraint pins.txt
      - --requirement requirements.txt
