# These import PyTorch, which only the process that tests/ml/test_pytorch.py starts can load.
collect_ignore = ["lutsmith/ml/nn", "lutsmith/ml/importers/own_layers.py"]
