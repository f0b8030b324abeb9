"""The taggers of Feng and Lapata 2010, and the relevance models that they build on."""
