"""LDA and Pachinko allocation, and the bags of words, visual terms and regions that they model."""
