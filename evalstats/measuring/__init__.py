"""What inference needs from predictions: how much a metric depends on each row, group and iteration."""
