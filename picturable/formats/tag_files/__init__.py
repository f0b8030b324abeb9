"""Files of people's tags: JSON Lines, CSV, SemEval gold, and Mechanical Turk batches."""
