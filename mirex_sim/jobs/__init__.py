"""What users call: each job takes files or arrays through the stages."""
