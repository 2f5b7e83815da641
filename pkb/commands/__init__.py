"""The commands of `pkb`, one to a module. Each imports the SDK only when it runs."""
