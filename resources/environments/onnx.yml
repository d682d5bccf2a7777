# torch.onnx translates with onnxscript.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch-cpu=2.14
  - pip
  - pip:
      - onnx==1.24.0
      - onnxscript==0.7.2
      - onnxruntime==1.32.0
