"""How well genes classify new samples: nested accuracy, signatures and predictions."""
