"""What predicts or recommends. A model is plain data, and needs no fitted rows."""
