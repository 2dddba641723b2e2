"""Neural networks in ONNX files: running any of them, and installing the packaged one, musicnn."""
