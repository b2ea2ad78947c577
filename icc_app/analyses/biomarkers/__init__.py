"""The three biomarker reports: repeat measurements, spot samples and synthetic studies."""
