"""What the features share: Essentia's algorithms, the spectra, and summaries over time."""
