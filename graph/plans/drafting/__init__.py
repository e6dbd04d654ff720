"""From a request to a draft with dated days."""
