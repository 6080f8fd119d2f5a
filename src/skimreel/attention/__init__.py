"""The attention network of "Watch Hours in Minutes": its features, training and benchmark."""
