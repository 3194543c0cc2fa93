"""The catalogue of templates, and turning a request into a change plan."""
