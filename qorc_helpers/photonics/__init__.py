"""Inside the reservoir: the circuit, its Fourier series, noise, detectors, training."""
