"""Lists, matrices, labels and grades: text in and out, nothing else."""
