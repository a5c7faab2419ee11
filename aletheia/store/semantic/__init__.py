"""Finding memories by meaning, for those who ask for it. The model loads for nobody else."""
