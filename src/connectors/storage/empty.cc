// Keeps the layer building until it has sources.
