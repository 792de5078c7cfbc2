"""Networks stored as matrices or arrays: Matrix Market, MATLAB and NumPy."""
