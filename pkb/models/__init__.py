"""Answer a sampling request with a model: strategies, the catalogue, and the choice between them."""
