"""Which older nodes each new node links to. docs/sampler.md explains the fast way."""
