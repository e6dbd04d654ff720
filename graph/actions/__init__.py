"""The types that declare an action. Chat commands and the model's tools are made from them."""
