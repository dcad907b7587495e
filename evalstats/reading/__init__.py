"""From files and tables made elsewhere to Scores and Predictions. `pipeline.py` has the steps in order."""
