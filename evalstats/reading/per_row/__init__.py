"""What the readers of predictions and of items share: from tables with a line per answer to aligned rows."""
