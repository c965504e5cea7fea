"""From draws and a claim to a verdict. This works on arrays and knows no PyMC."""
