"""Answer a sampling request: the strategies, their models, and the choice between them."""
