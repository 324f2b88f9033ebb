"""What compiled kernels are made of: vector instructions, random streams and exact samples."""
