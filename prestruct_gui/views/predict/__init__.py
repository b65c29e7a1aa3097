"""The Predict page: new rows, and what if."""
