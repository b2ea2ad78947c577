"""How well one sample of blood or urine stands for a person's long-term level."""
